// A screen that has nothing to show yet says what it is for, and offers the job that fills it.
const WAITING = {
  voices: ["Name the voices", "demeanor must first find who speaks when in each recording.", "listen", LISTEN],
  recordings: ["Recordings", "Once demeanor has found who speaks when, you can play each recording here, and correct its turns.", "listen", LISTEN],
  evaluation: ["Can the model be trusted?", "demeanor learns your codes from some of the rated recordings, scores the others, and sets that beside your coders.", "evaluate", EVALUATE],
  review: ["Check the model", "A model that is trained on your ratings scores every recording. Here you then go through what it is least sure of.", "train", TRAIN],
};
const [title, purpose, job, [label]] = WAITING[frame.screen] ?? WAITING.recordings;
show({ title, facts: [], aside: null }, frame.problem && problemList([frame.problem]), h("section.card.empty", h("p", purpose), jobButton(job, label, true)));
