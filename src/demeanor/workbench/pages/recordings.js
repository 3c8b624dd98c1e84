// The report's index, with the jobs that fill it.
extras.aside = h(".offer", frame.done.listen === "outdated" && frame.done.train !== "outdated" && jobOffer("listen", LISTEN), jobOffer("train", TRAIN));
