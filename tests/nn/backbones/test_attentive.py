import torch

from cropguard.nn.backbones.attentive import Attentive


def test_cached_tokens_pool_in_bf16_as_in_fp32():
    torch.manual_seed(0)
    network = Attentive(image_size=32, encoder="test_vit", pretrained=False).eval()
    tokens = torch.randn(3, 5, 64).half()
    with torch.autocast("cpu", torch.bfloat16):
        mixed = network.pool(tokens)
    torch.testing.assert_close(mixed, network.pool(tokens.float()), atol=0.005, rtol=0)
