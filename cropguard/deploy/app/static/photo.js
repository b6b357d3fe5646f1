// From a file to the pixels that the models take.

/** An upright canvas with a short side of `side` if the photo is twice that. Throws if the file is no picture. */
export async function readPhoto(file, side) {
  const image = new Image();
  image.src = URL.createObjectURL(file);
  try {
    await new Promise((resolve, reject) => Object.assign(image, { onload: resolve, onerror: reject }));
    const short = Math.min(image.naturalWidth, image.naturalHeight);
    const scale = short < 2 * side ? 1 : side / short;
    const [resizeWidth, resizeHeight] = [image.naturalWidth, image.naturalHeight].map((it) => Math.round(it * scale));
    // Unlike drawing the image itself, this decodes off the main thread, so the screen stays alive.
    const bitmap = await createImageBitmap(file, { resizeWidth, resizeHeight, resizeQuality: "medium" });
    return drawn(bitmap, resizeWidth, resizeHeight);
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

export function drawn(source, width, height) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.imageSmoothingQuality = "medium";
  context.fillStyle = "#fff";
  context.fillRect(0, 0, width, height);
  context.drawImage(source, 0, 0, width, height);
  return canvas;
}

/** Red, green and blue, one plane after another. */
export function planes(canvas, ArrayType) {
  const area = canvas.width * canvas.height;
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const result = new ArrayType(3 * area);
  for (let pixel = 0; pixel < area; pixel++) {
    result[pixel] = data[4 * pixel];
    result[area + pixel] = data[4 * pixel + 1];
    result[2 * area + pixel] = data[4 * pixel + 2];
  }
  return result;
}
