"""Times hopsize and its peers in one run: `python -m bench --help`."""
