"""Networks from images to features. `registry` names them."""
