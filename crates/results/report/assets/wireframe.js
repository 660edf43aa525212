// Draws a phone's screen, from a screenshot or a packed layout, and the touch on it.

const WIDGET_FIELDS = 7;
const MARK = "#f0263c";
// In the order of `Look` in wireframes.rs. Screens are light in both themes, like screenshots.
const LOOKS = [
  { name: "text", line: "#e6e9ef", ink: "#2a3140" },
  { name: "button", fill: "rgb(53 87 224 / 0.08)", line: "#aebcf0", ink: "#2742b0", centred: true },
  { name: "text field", fill: "#fff", line: "#7d879b", ink: "#5d6678" },
  { name: "switch", fill: "rgb(18 128 74 / 0.08)", line: "#96ceb1", ink: "#12663d" },
  { name: "list", line: "#c3cad8", ink: "#5d6678" },
  { name: "image", fill: "rgb(93 102 120 / 0.13)", line: "#dde1e8", ink: "#5d6678", centred: true },
];

function* widgetsOf(wireframe) {
  for (let at = 2; at < wireframe.length; at += WIDGET_FIELDS) {
    const [left, top, right, bottom, look, text, id] = wireframe.slice(at, at + WIDGET_FIELDS);
    yield {
      left,
      top,
      width: right - left,
      height: bottom - top,
      look: LOOKS[look],
      label: data.texts[text],
      id: data.texts[id],
    };
  }
}

/** Paints in the screen's own pixels; `scale` is how many CSS pixels one of them takes. */
function paintWireframe(context, wireframe, scale) {
  const [screenWidth, screenHeight] = wireframe;
  context.save();
  context.beginPath();
  context.rect(0, 0, screenWidth, screenHeight);
  context.clip();
  context.fillStyle = "#fbfcfe";
  context.fill();
  context.lineWidth = 0.75 / scale;
  context.textBaseline = "middle";
  const textSize = Math.min(screenWidth, screenHeight) / 22;
  for (const { left, top, width, height, look, label } of widgetsOf(wireframe)) {
    context.beginPath();
    context.rect(left, top, width, height);
    context.fillStyle = look.fill ?? "transparent";
    context.fill();
    context.strokeStyle = look.line;
    context.stroke();
    const size = Math.min(textSize, height * 0.7);
    if (!label || size * scale < 3) continue;
    context.save();
    context.clip();
    context.font = `${size}px ${FONT}`;
    context.fillStyle = look.ink;
    const inset = Math.min(size / 3, width / 20);
    const spare = look.centred ? (width - context.measureText(label).width) / 2 : 0;
    context.fillText(label, left + Math.max(inset, spare), top + height / 2);
    context.restore();
  }
  context.restore();
}

function paintArrowhead(context, x, y, angle, length) {
  context.beginPath();
  context.moveTo(x, y);
  for (const side of [-0.45, 0.45]) {
    context.lineTo(x - length * Math.cos(angle + side), y - length * Math.sin(angle + side));
  }
  context.fill();
}

function paintTouch(context, action, radius) {
  const [x, y] = action.at ?? action.from;
  const ring = (size, color, width) => {
    context.beginPath();
    context.arc(x, y, size, 0, 2 * Math.PI);
    context.strokeStyle = color;
    context.lineWidth = width;
    context.stroke();
  };
  // The white rim keeps the mark visible on any screenshot.
  ring(radius, "#fff", radius / 2.2);
  ring(radius, MARK, radius / 4.5);
  context.fillStyle = `${MARK}33`;
  context.fill();
  if (action.kind === "long_tap") ring(radius * 1.6, MARK, radius / 7);
  if (action.kind !== "swipe") return;
  const [toX, toY] = action.to;
  const angle = Math.atan2(toY - y, toX - x);
  context.beginPath();
  context.moveTo(x, y);
  context.lineTo(toX - radius * Math.cos(angle), toY - radius * Math.sin(angle));
  context.stroke();
  context.fillStyle = MARK;
  paintArrowhead(context, toX, toY, angle, radius * 1.4);
}

function paintCaption(context, text, x, y, size) {
  context.font = `600 ${size}px ${FONT}`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  const width = context.measureText(text).width + size * 1.6;
  context.beginPath();
  context.roundRect(x - width / 2, y - size, width, size * 2, size);
  context.fillStyle = "#2a3140";
  context.fill();
  context.fillStyle = "#fff";
  context.fillText(text, x, y);
}

/** The size, in the phone's pixels, of what is drawn. */
function screenSize(wireframe, image, display) {
  if (wireframe && !image) return wireframe;
  // A screenshot shows the whole display, while a layout may end above the bars or with a dialog.
  const sides = [Math.max(1, display.width), Math.max(1, display.height)];
  const isTurned = image && image.width > image.height !== display.width > display.height;
  return isTurned ? sides.reverse() : sides;
}

/** A canvas whose shorter side is `side` CSS pixels, give or take what the style sheet says. */
function screenCanvas({ wireframe, image, display, action, caption }, side) {
  const [width, height] = screenSize(wireframe, image, display);
  const shorter = Math.min(width, height);
  const scale = Math.min(side / shorter, (side * 3) / Math.max(width, height));
  const density = Math.max(2, devicePixelRatio);
  const canvas = element("canvas", {
    className: width > height ? "screen wide" : "screen",
    width: Math.ceil(width * scale * density),
    height: Math.ceil(height * scale * density),
  });
  const context = canvas.getContext("2d");
  context.scale(scale * density, scale * density);
  context.imageSmoothingQuality = "high";
  if (image) {
    context.drawImage(image, 0, 0, width, height);
  } else if (wireframe) {
    paintWireframe(context, wireframe, scale);
  } else {
    context.fillStyle = "rgb(128 140 165 / 0.15)";
    context.fillRect(0, 0, width, height);
    // A launch starts from no screen. Any other such step was taken outside the app, or not recorded.
    if (action?.kind !== "launch") paintCaption(context, "No picture", width / 2, height / 2, shorter / 13);
  }
  if (action?.at || action?.from) paintTouch(context, action, shorter / 16);
  if (caption) paintCaption(context, caption, width / 2, height * 0.92, shorter / 13);
  return canvas;
}
