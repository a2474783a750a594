// Uses the report's page as a person would, and leaves what it saw in an element.
{
    const all = (selector) => [...document.querySelectorAll(selector)];
    const shownRows = () => all("tbody tr").filter((row) => row.offsetHeight);
    const regions = (column) => all("tbody tr:first-child").map((row) => row.cells[column]);
    const click = (name) => all("th button").find((button) => button.textContent === name).click();
    const overflowing = () =>
        all("html, #constructs, th, td")
            .filter((element) => element.scrollWidth > element.clientWidth)
            .map((element) => element.tagName + " " + element.textContent.slice(0, 40));
    const isDrawn = (lane) =>
        lane.getContext("2d").getImageData(0, 0, lane.width, lane.height).data.some(Boolean);

    const seen = { width: innerWidth, images: document.images.length, filtered: {} };
    seen.overflowing = overflowing();
    seen.tallestRow = Math.max(...shownRows().map((row) => row.offsetHeight));
    seen.isTimelineDrawn = all(".lane").some(isDrawn);
    for (const name of all("summary")) name.click();
    seen.overflowingWithWholeNames = overflowing();
    seen.longestName = Math.max(...all("details[open] p").map((name) => name.innerText.length));

    click("calls");
    seen.callsAfterOneClick = regions(2).map((cell) => Number(cell.textContent));
    click("calls");
    seen.callsAfterTwoClicks = regions(2).map((cell) => Number(cell.textContent));
    click("location");
    seen.names = regions(0).map((cell) => cell.querySelector("code").textContent.slice(0, 7));

    const field = document.querySelector("input");
    for (const words of ["TWICE", "<img parallel_for", "critical", "absent"]) {
        field.value = words;
        field.dispatchEvent(new Event("input"));
        seen.filtered[words] = shownRows().map((row) => row.cells[1].textContent);
    }
    const output = document.body.appendChild(document.createElement("output"));
    output.id = "seen";
    output.textContent = JSON.stringify(seen);
}
