"""Statistics on plain arrays: agreement, correlation, resampling and folds."""
