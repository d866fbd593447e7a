const form = document.querySelector("form");

async function submit({ password, again }) {
  if (password !== again) return "The two passwords differ.";
  const reply = await fetch("/api/password", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ secret: location.hash.slice(1), password }),
  });
  const body = await reply.json();
  if (!reply.ok) return body.error.message;
  history.replaceState(null, "", location.pathname);
  form.hidden = true;
  document.querySelector("#next").hidden = false;
  return `Your password is set, and you are signed in as ${body.name}.`;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const outcome = submit(Object.fromEntries(new FormData(form))).catch(() => "The server did not answer. Try again.");
  document.querySelector("#outcome").textContent = await outcome;
});
