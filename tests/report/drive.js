// Appended to a report page: uses it as a person would, and leaves what it saw in the DOM.
{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const heading = (name) => all("#rows th").find((cell) => cell.textContent === name);
  const column = (name) => all("#rows tbody tr").map((row) => row.cells[heading(name).cellIndex].textContent);
  const text = (id) => document.getElementById(id).textContent;
  const set = (id, value, type) => {
    document.getElementById(id).value = value;
    document.getElementById(id).dispatchEvent(new Event(type));
  };
  // `across` is a part of the plot, which starts after the 74 pixels of the axis.
  const point = (id, type, across, up, more) => {
    const box = document.getElementById(id).getBoundingClientRect();
    const at = { clientX: box.left + 74 + (box.width - 74) * across, clientY: box.bottom - up, ...more };
    document.getElementById(id).dispatchEvent(new WheelEvent(type, at));
  };
  const colours = (id) => {
    const canvas = document.getElementById(id);
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Set(new Uint32Array(data.buffer)).size;
  };

  const seen = { title: document.title, byTime: column("label"), rows: text("row-count") };
  seen.colours = Math.min(colours("chart"), colours("timeline"));
  heading("fs.invocations").click();
  seen.descending = column("fs.invocations");
  heading("fs.invocations").click();
  seen.ascending = column("fs.invocations");
  set("filter", "TREES", "input");
  seen.filtered = column("label");
  set("filter", "", "input");
  point("chart", "click", 0.999, 40);
  seen.last = text("frame-title");
  document.getElementById("previous-frame").click();
  seen.previous = text("frame-title");
  const chosen = () => document.querySelector("tr.chosen").cells[0].textContent;
  point("timeline", "click", 0.999, 10);
  seen.clicked = chosen();
  for (let i = 0; i < 30; i++) point("timeline", "wheel", 0.0001, 10, { deltaY: -1 });
  point("timeline", "click", 0.999, 10);
  seen.zoomed = chosen();
  set("scope", "all", "change");
  seen.counts = column("count");
  seen.sections = text("sections");
  seen.injected = all("img, b").length + Number("injected" in window);

  const result = document.createElement("output");
  result.textContent = JSON.stringify(seen);
  document.body.replaceChildren(result);
}
