"""Making networks fast on a CPU."""
