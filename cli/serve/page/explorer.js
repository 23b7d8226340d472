fetch("api/analyze", { method: "POST", body: "{}" })
    .then((response) => response.json())
    .then((answer) => document.querySelector("main")?.insertAdjacentHTML("beforeend", answer.html));
