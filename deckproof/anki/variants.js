(function (isFront) {
  var boxes = document.querySelectorAll(".variants[data-key]");
  if (!boxes.length) return;
  var key = "deckproof " + boxes[0].getAttribute("data-key");
  var count = Number(boxes[0].getAttribute("data-count"));
  /* A client may clear sessionStorage between the sides, and accessing either store may throw. */
  var stores = ["sessionStorage", "localStorage"];
  function readIndex() {
    for (var i = 0; i < stores.length; i++) {
      try {
        var value = window[stores[i]].getItem(key);
        if (value !== null) return Number(value) % count || 0;
      } catch (error) { /* Try the next store. */ }
    }
    return null;
  }
  /* The front's script runs again inside the back, where it must not draw. */
  if (isFront && !document.querySelector(".proof.answered")) {
    var previous = readIndex();
    var skip = previous === null ? 0 : 1;
    var next = (previous + skip + Math.floor(Math.random() * (count - skip))) % count;
    stores.forEach(function (store) {
      try { window[store].setItem(key, next); } catch (error) { /* The other store may work. */ }
    });
  }
  /* Without a stored index, both sides show the first variant. */
  var index = readIndex();
  for (var i = 0; i < boxes.length; i++) {
    var variant = boxes[i].querySelectorAll("template")[index - 1];
    if (variant) boxes[i].innerHTML = variant.innerHTML;
  }
})
