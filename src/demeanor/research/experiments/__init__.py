"""The papers' tables and figures, as data over recipes and protocols."""
