"""Files and the network: atomic writes, tables, YAML, HTTP and ONNX."""
