// Starting a job, and following the one that runs. It goes on if the tab is closed.
const JOBS = { listen: "Analyzing", evaluate: "Evaluating", train: "Training", share: "Making a copy to share", download: "Downloading" };
const jobButtons = [];
let running = frame.status.job.state === "running";

function jobButton(job, label, primary = false) {
  const button = h(primary ? "button.primary" : "button", { onclick: () => inTurn(() => change("start", { job })) }, label);
  button.disabled = running;
  jobButtons.push(button);
  return button;
}

/** Says when a job's results no longer match the study, and offers to run it. `outdate` is for after a change. */
function jobOffer(job, [first, again, update = again], state = frame.done[job]) {
  const node = h(".offer");
  const draw = (now) => fill(node, now === "outdated" && h("span", "The study has changed since these results."),
    jobButton(job, { none: first, current: again, outdated: update }[now], now !== "current"));
  node.outdate = () => draw(state === "none" ? state : "outdated");
  return draw(state);
}

const LISTEN = ["Analyze the recordings", "Analyze again", "Bring up to date"], TRAIN = ["Train and score", "Train again"];
const EVALUATE = ["Evaluate", "Evaluate again"];

function timeLeft(seconds) {
  if (seconds == null) return null;
  if (seconds < 50) return `about ${Math.max(Math.round(seconds / 10) * 10, 5)} s left`;
  return seconds < 5400 ? `about ${Math.round(seconds / 60)} min left` : `about ${fixed(seconds / 3600, 1)} hours left`;
}

const progressText = h("span.hint"), progressBar = h("progress"), stage = h("b");
const stopButton = h("button", { onclick: () => inTurn(() => change("stop", {})) }, "Stop");

function showJob({ job, state, problem, remedy, ...progress }) {
  const ended = running && state !== "running";
  running = state === "running";
  for (const button of jobButtons) button.disabled = running;
  if (running) {
    const { step, done, total } = progress, name = JOBS[progress.stage ?? job];
    fill(stage, name);
    fill(progressText, [step !== name && step, total > 1 && `${done} of ${total}`, timeLeft(progress.seconds_left)].filter(Boolean).join(" · "));
    if (total > 1 && done < total) progressBar.value = done / total;
    else progressBar.removeAttribute("value");
    if (jobStrip.state !== state) fill(jobStrip, h("div", stage, progressBar, progressText, stopButton));
  } else if (jobStrip.state !== state) {
    const said = {
      failed: [h("strong", problem), " ", remedy && remedyOf(remedy)],
      stopped: `${JOBS[job]} was stopped. Finished recordings will not be heard again.`,
      interrupted: `${JOBS[job]} was cut short when the workbench closed. Finished recordings will not be heard again.`,
      done: ended && "Finished.",
    }[state];
    const next = state === "done" ? h("button", { onclick: reload }, "Show the results") : jobButton(job, state === "failed" ? "Try again" : "Go on");
    fill(jobStrip, said && h(state === "failed" ? "div.failed" : "div", h("p", said), next,
      h("button", { onclick: () => inTurn(() => change("dismiss", {})) }, "Close")));
  }
  jobStrip.state = state;
  // Nobody is interrupted while they listen or type.
  const busy = document.activeElement.matches("input, textarea, select") || [...document.querySelectorAll("audio, video")].some((media) => !media.paused);
  if (ended && state !== "stopped" && !busy) reload();
}

function showStatus({ job, last }) {
  showLastChange(last);
  showJob(job);
}

async function followJobs() {
  const status = await inTurn(() => call("status"));
  if (!status) return;
  showStatus(status);
  setTimeout(followJobs, running ? 400 : 1500);
}
showStatus(frame.status);
setTimeout(followJobs, 400);
