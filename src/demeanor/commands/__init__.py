"""One file for each command: it calls the layers below, then writes."""
