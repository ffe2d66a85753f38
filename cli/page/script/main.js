import { startChart, stepFrame } from "./chart.js";
import { startDetails } from "./details.js";
import { startPicture } from "./picture.js";
import { showSections } from "./sections.js";
import { startTable } from "./table.js";
import { startTimeline } from "./timeline.js";
import { followAddress } from "./view.js";

showSections();
startChart();
startTimeline();
startTable();
startPicture();
startDetails();
followAddress();

// Wherever something has the focus, the arrow keys are its own.
document.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && event.target === document.body && !event.altKey) stepFrame(step);
});
