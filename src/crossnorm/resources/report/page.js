// Row browsers. A column is its distinct values and a code per row, so a search reads each
// distinct text once. Only one page of rows is ever in the document, and only as text.
const PAGE_ROWS = 25;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

async function unpack(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

function matchingRows(columns, query) {
  let rows = Array.from(columns[0].codes.keys());
  for (const { menu, values, codes } of columns) {
    if (!menu || menu.selectedIndex === 0) continue;
    const code = values.indexOf(menu.value);
    rows = rows.filter((row) => codes[row] === code);
  }
  if (!query) return rows;
  const hits = columns.map((column) => {
    column.lower ??= column.values.map((value) => value.toLowerCase());
    return column.lower.map((value) => value.includes(query));
  });
  return rows.filter((row) => columns.some(({ codes }, i) => hits[i][codes[row]]));
}

function drawRow(body, columns, row) {
  const line = add(body, "tr");
  const facts = add(line, "td", { className: "facts" });
  for (const { name, values, codes, text } of columns) {
    const textContent = values[codes[row]];
    if (text) add(line, "td", { className: "text", textContent });
    else if (textContent) add(add(facts, "div", { textContent: `${name}: ` }), "bdi", { textContent });
  }
}

async function openBrowser(root) {
  const columns = await unpack(root.querySelector("script").textContent);
  const [form, search, status, body] = ["form", "input", "output", "tbody"].map((tag) =>
    root.querySelector(tag),
  );
  const [clear, previous, next] = root.querySelectorAll("button");
  const heading = add(root.querySelector("thead"), "tr");
  add(heading, "th");
  for (const column of columns) {
    if (column.text) add(heading, "th", { textContent: column.name });
    if (!column.filter) continue;
    column.menu = add(add(form, "label", { textContent: column.name }), "select", { name: column.name });
    column.menu.add(new Option("all"));
    for (const value of [...column.values].sort()) column.menu.add(new Option(value || "(none)", value));
  }

  let rows = [];
  function showFrom(first) {
    const page = rows.slice(first, first + PAGE_ROWS);
    body.replaceChildren();
    for (const row of page) drawRow(body, columns, row);
    body.closest(".scroll").scrollTop = 0;
    const [from, to, total] = [first + 1, first + page.length, rows.length].map((n) => n.toLocaleString("en"));
    status.value = rows.length ? `Rows ${from} to ${to} of ${total}` : "No rows match";
    previous.disabled = first === 0;
    next.disabled = first + PAGE_ROWS >= rows.length;
    previous.onclick = () => showFrom(first - PAGE_ROWS);
    next.onclick = () => showFrom(first + PAGE_ROWS);
  }
  function update() {
    rows = matchingRows(columns, search.value.trim().toLowerCase());
    showFrom(0);
  }
  function setFilters(filters) {
    form.reset();
    for (const { name, menu } of columns) {
      if (!menu || !filters.has(name)) continue;
      const wanted = filters.get(name);
      menu.selectedIndex = [...menu.options].findLastIndex((option) => option.value === wanted);
    }
    update();
  }
  form.oninput = update;
  form.onsubmit = (event) => event.preventDefault();
  clear.onclick = () => setFilters(new Map());
  update();
  return setFilters;
}

const browsers = new Map([...document.querySelectorAll(".browser")].map((root) => [root.id, openBrowser(root)]));

// Links such as "#replies?task=qa" come from captions and from the cells of figures.
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a");
  const address = link?.getAttribute("href") ?? link?.getAttribute("xlink:href") ?? "";
  const [name, filters] = address.slice(1).split("?");
  if (!browsers.has(name)) return;
  event.preventDefault();
  (await browsers.get(name))(new URLSearchParams(filters));
  history.pushState(null, "", `#${name}`); // so that Back returns to the figure
  document.getElementById(name).scrollIntoView();
});
