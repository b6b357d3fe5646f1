"""From folders and tables to labelled photos. `layouts` tells which reader applies."""
