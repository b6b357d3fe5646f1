"""The phone app. Its own pages and scripts are in `static`."""
