// The fisher trial as one would write it in jsPsych or lab.js, with our pictures, made beforehand.

async ({ peer, scenes, stimuli, durations }) => {
  const { basketsPicture, crossPicture, lakesPictures, scale } = await import(scenes);
  const texts = new Proxy({}, { get: () => "Label" });
  const markup = (name, ...pictures) =>
    `<div class="scene"><div class="layer ${name}">` +
    `${pictures.map((picture) => picture.outerHTML).join("")}</div></div>`;
  // Each is a picture and its duration. Without one, it waits for Enter.
  const screens = stimuli.flatMap(({ prior, likelihood }, layout) => [
    [markup("fixation", crossPicture()), durations.fixation],
    [markup("baskets", basketsPicture(texts, prior)), durations.baskets],
    ["", durations.blank],
    [markup("lakes", ...lakesPictures(texts, { likelihood, layout }), ...scale(texts))],
    ["", 250],
  ]);
  // A lead-in keeps the start-up out of the first trial.
  screens.unshift(["", 2000]);

  if (peer === "jsPsych") {
    const timeline = screens.map(([stimulus, trial_duration = null]) => ({
      type: jsPsychHtmlKeyboardResponse,
      stimulus,
      trial_duration,
      choices: trial_duration ? "NO_KEYS" : ["Enter"],
    }));
    initJsPsych().run(timeline);
  } else {
    document.body.innerHTML = '<main data-labjs-section="main"></main>';
    const content = screens.map(
      ([content, timeout = null]) =>
        new lab.html.Screen({
          content,
          timeout,
          responses: timeout ? {} : { "keydown(Enter)": "answered" },
        }),
    );
    const study = new lab.flow.Sequence({ content });
    await study.prepare();
    study.run();
  }
};
