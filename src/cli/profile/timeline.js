// Draws a lane for each thread. Names from the program reach the page only as textContent.

const profile = JSON.parse(document.getElementById("data").textContent);
const timeline = document.getElementById("timeline");
const detail = document.getElementById("detail");

const COLOURS = {
    "work": "#3b7dd8",
    "task": "#2fa37c",
    "barrier wait": "#f0a04b",
    "task wait": "#e3cf5a",
    "lock wait": "#d6455d",
    "no CPU": "#6b7280",
    "waking": "#b8c0cc",
    "in a lock": "#8d5bc9",
    "GPU copy": "#4cc3d9",
    "GPU kernel": "#1f4a85",
};
const KINDS = Object.keys(COLOURS);
// By enum activity in record.h.
const WAITS = { 2: "barrier wait", 3: "task wait", 4: "lock wait", 7: "waking", 8: "no CPU" };

function kindOf(construct, activity) {
    if (construct.startsWith("copy")) return "GPU copy";
    const kinds = { task: "task", critical: "in a lock", ordered: "in a lock", kernel: "GPU kernel" };
    return WAITS[activity] ?? kinds[construct] ?? "work";
}

// Cuts nested spans into pieces that do not overlap, each of the innermost span at its time.
function flatten(numbers) {
    const pieces = [];
    const open = [];
    let done = 0;
    const advance = (time) => {
        while (open.length) {
            const span = open.at(-1);
            const end = Math.min(span.end, time);
            if (end > done) pieces.push({ start: done, end, span });
            done = Math.max(done, end);
            if (span.end > time) break;
            open.pop();
        }
        done = time;
    };
    for (let i = 0, start = 0; i < numbers.length; i += 4) {
        const [delay, length, row, activity] = numbers.slice(i, i + 4);
        start += delay;
        advance(start);
        const { construct, location } = profile.rows[row];
        const name = `${WAITS[activity] ?? construct} at ${location}`;
        open.push({ end: start + length, length, name, kind: kindOf(construct, activity) });
    }
    advance(Infinity);
    return pieces;
}

function asTime(nanoseconds, digits = 3) {
    const unit = Math.max(0, Math.min(3, Math.floor(Math.log10(nanoseconds) / 3)));
    return `${+(nanoseconds / 1000 ** unit).toPrecision(digits)} ${["ns", "µs", "ms", "s"][unit]}`;
}

function addLine(label) {
    const name = timeline.appendChild(document.createElement("span"));
    name.className = "label";
    name.textContent = label;
    return timeline.appendChild(document.createElement("canvas"));
}

const axis = addLine("");
const lanes = profile.threads.map((thread) => ({
    canvas: addLine(`${thread.name} (${thread.id})`),
    pieces: flatten(thread.spans),
    cut: thread.cut,
}));
// Little follows a cut, so the whole view then ends soon after the last span.
const lastEnd = lanes.reduce((last, { pieces }) => Math.max(last, pieces.at(-1)?.end ?? 0), 1);
const isCut = lanes.some(({ cut }) => cut);
const whole = { start: 0, end: isCut ? Math.min(profile.time, 1.15 * lastEnd) : profile.time };
let view = whole;

function prepare(canvas) {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const context = canvas.getContext("2d");
    context.font = `${12 * devicePixelRatio}px system-ui, sans-serif`;
    context.fillStyle = getComputedStyle(detail).color;
    const toX = (time) => ((time - view.start) / (view.end - view.start)) * canvas.width;
    return { context, toX, width: canvas.width, height: canvas.height };
}

function drawAxis() {
    const { context, toX, height } = prepare(axis);
    const rough = (view.end - view.start) / Math.max(2, axis.clientWidth / 130);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = [1, 2, 5, 10].find((factor) => factor * power >= rough) * power;
    for (let time = Math.ceil(view.start / step) * step; time < view.end; time += step) {
        context.fillRect(toX(time), height * 0.3, 1, height);
        context.fillText(time ? asTime(time, 10) : "0", toX(time) + 4, height * 0.75);
    }
}

// Each column of pixels is divided among the kinds by their time in it, so that spans which are
// too short to see still show in their true proportion.
function drawLane({ canvas, pieces, cut }) {
    const { context, toX, width, height } = prepare(canvas);
    if (cut) context.fillText("timeline cut", Math.max(0, toX(cut)) + 6, height * 0.67);
    const shares = Object.fromEntries(KINDS.map((kind) => [kind, new Float32Array(width)]));
    for (const { start, end, span } of pieces) {
        const left = Math.max(0, toX(start));
        const right = Math.min(width, toX(end));
        for (let x = Math.floor(left); x < right; x++)
            shares[span.kind][x] += Math.min(right, x + 1) - Math.max(left, x);
    }
    const filled = new Float32Array(width);
    for (const kind of KINDS) {
        context.fillStyle = COLOURS[kind];
        shares[kind].forEach((share, x) => {
            filled[x] += share;
            if (share > 0) context.fillRect(x, height * (1 - filled[x]), 1, height * share);
        });
    }
}

function draw() {
    drawAxis();
    lanes.forEach(drawLane);
}

function timeAt(event) {
    const box = axis.getBoundingClientRect();
    const share = Math.max(0, Math.min(1, (event.clientX - box.left) / box.width));
    return view.start + share * (view.end - view.start);
}

for (const { canvas, pieces } of lanes) {
    canvas.className = "lane";
    canvas.onpointermove = (event) => {
        const time = timeAt(event);
        const span = pieces.find(({ start, end }) => start <= time && time < end)?.span;
        const what = span ? `${span.name}, ${asTime(span.length)}` : "no construct";
        detail.textContent = `At ${asTime(time, 6)}: ${what}`;
    };
}

timeline.onpointerdown = (down) => {
    const zoom = (up) => {
        const [start, end] = [timeAt(down), timeAt(up)].sort((a, b) => a - b);
        if (Math.abs(up.clientX - down.clientX) < 4 || end - start < 100) return;
        view = { start, end };
        draw();
    };
    addEventListener("pointerup", zoom, { once: true });
};
timeline.ondblclick = () => {
    view = whole;
    draw();
};
addEventListener("resize", draw);

for (const kind of KINDS) {
    if (!lanes.some(({ pieces }) => pieces.some(({ span }) => span.kind === kind))) continue;
    const swatch = document.createElement("i");
    swatch.style.background = COLOURS[kind];
    document.getElementById("legend").append(swatch, kind);
}
draw();
