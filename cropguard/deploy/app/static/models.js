// The classifier and the segmenter, on onnxruntime-web.
import * as ort from "./ort.js";
import { drawn, planes } from "./photo.js";

ort.env.wasm.numThreads = 1; // threads need headers that static hosts do not send
ort.env.wasm.wasmPaths = { wasm: new URL("ort.wasm", import.meta.url).href };
ort.env.logLevel = "error";

export async function loadModels(settings) {
  const options = { logSeverityLevel: 3 };
  const classifier = await ort.InferenceSession.create("model.onnx", options);
  const segmenter = await ort.InferenceSession.create("segmenter.onnx", options);

  async function classify(photo) {
    const photos = new ort.Tensor("uint8", planes(photo, Uint8Array), [1, 3, photo.height, photo.width]);
    const { probabilities, status } = await classifier.run({ photos });
    return { probabilities: [...probabilities.data], status: settings.statuses[Number(status.data[0])] };
  }

  /** The lesions as a picture, and their percentage of the leaf, which is null if there is no leaf. */
  async function measure(photo) {
    const side = settings.segmenterSide;
    const pixels = new ort.Tensor("float32", planes(drawn(photo, side, side), Float32Array), [1, 3, side, side]);
    const { data, dims } = (await segmenter.run({ pixels })).logits;
    const overlay = new ImageData(dims[3], dims[2]);
    const area = dims[2] * dims[3];
    let [leaf, lesion] = [0, 0];
    for (let pixel = 0; pixel < area; pixel++) {
      if (data[pixel] <= 0) continue;
      leaf++;
      if (data[area + pixel] <= 0) continue;
      lesion++;
      overlay.data.set([200, 0, 255, 150], 4 * pixel);
    }
    return { overlay, severity: leaf ? (100 * lesion) / leaf : null };
  }

  const blank = drawn(new OffscreenCanvas(1, 1).getContext("2d").canvas, settings.side, settings.side);
  for (let round = 0; round < 3; round++) await classify(blank); // the browser compiles what runs often
  return { classify, measure };
}

/** The classes, likeliest first, and the status. With a crop, as `cropguard predict --crop` does. */
export function rank({ probabilities, status }, settings, crop) {
  let ranked = settings.classes.map((each, index) => ({ ...each, chance: probabilities[index] }));
  ranked = ranked.filter((each) => !crop || each.crop === crop).sort((a, b) => b.chance - a.chance);
  if (crop) {
    const share = ranked.reduce((sum, each) => sum + each.chance, 0);
    for (const each of ranked) each.chance /= Math.max(share, settings.leastShareOfCrop);
    const isSure = share >= settings.leastShareOfCrop && ranked[0].chance >= settings.unsureBelow;
    if (status !== "unfamiliar") status = isSure ? "ok" : "unsure";
  }
  return { ranked, status };
}
