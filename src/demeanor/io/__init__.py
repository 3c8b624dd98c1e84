"""Files in and out: audio, turn files, ratings, corpora, model folders and exports."""
