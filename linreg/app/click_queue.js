// Defers a click until the server has applied every earlier edit and has redrawn the clicked control.
//
// Streamlit sends a field's text on blur, together with the click that caused the blur. That click would use the
// previous run's callback arguments, download content and disabled state.
// internals.py inlines this file and defines REQUEST_ID_PREFIX and REQUEST_ID_DIGITS. Streamlit's sanitiser drops
// a script that contains anything like an HTML tag.

const ACTIONS =
    ":is(.stButton, .stDownloadButton, .stFormSubmitButton) button, .stCheckbox label, .stRadio label:has(input)";
const NAVIGATION = "[role=tab], summary, a[data-testid$=NavLink]";
const CONTROLS = `${ACTIONS}, ${NAVIGATION}`;
const FIELDS = ":is(.stTextInput, .stNumberInput, .stTextArea, .stDateInput) :is(input, textarea, [role=spinbutton])";
const POLL_MILLISECONDS = 20;
// Streamlit sends a committed edit after a few renders and a zero-delay timer. Each poll yields to one of them, so a
// count of polls, unlike a duration, also suffices on a slow device.
const COMMIT_POLL_COUNT = 8;
const ACKNOWLEDGEMENT_TIMEOUT_MILLISECONDS = 10_000;
const MAX_DRAG_PIXELS = 10;

const queue = [];
let lastRequest = {id: 0, time: 0};
let press = null; // The pointer press whose native events are suppressed.
let lastClickedId = null;
let isUsingKeyboard = false;
let draft = null; // The focused text field, with its uncommitted text.

// Concatenated protobuf messages merge, so this adds one field to each rerun request.
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
    if (!this.url.includes("/_stcore/stream") || message[0] !== REQUEST_ID_PREFIX[0]) return send.call(this, message);
    lastRequest = {id: lastRequest.id + 1, time: performance.now()};
    const digits = new TextEncoder().encode(String(lastRequest.id).padStart(REQUEST_ID_DIGITS, "0"));
    send.call(this, new Uint8Array([...message, ...REQUEST_ID_PREFIX, ...digits]));
};

const isRunning = () => document.querySelector(".stApp").dataset.testScriptState !== "notRunning";
const isConnected = () => document.querySelector(".stApp").dataset.testConnectionState === "CONNECTED";
const isStale = element => Boolean(element.closest("[data-stale=true]"));
const getFocusedField = () => (document.activeElement?.matches(FIELDS) ? document.activeElement : null);

function isAcknowledged() {
    if (Number(document.querySelector("[data-request-id]")?.dataset.requestId) >= lastRequest.id) return true;
    // A fragment's rerun acknowledges nothing.
    return !isRunning() && performance.now() - lastRequest.time > ACKNOWLEDGEMENT_TIMEOUT_MILLISECONDS;
}

// The widget's key, without the random suffix that changes when the widget is replaced.
function getKey(element) {
    const classes = element.closest(".stElementContainer")?.className ?? "";
    return classes.match(/st-key-(\S+)/)?.[1].replace(/(--|_)[0-9a-f]{8}$/, "") ?? "";
}

function getControlId(control) {
    const key = getKey(control);
    return key && !control.closest(".stRadio") ? key : `${key} ${control.textContent}`;
}

// A control with a tooltip is in the page twice, and one copy is hidden.
function findControl(id) {
    return [...document.querySelectorAll(CONTROLS)].find(each => getControlId(each) === id && each.checkVisibility());
}

function findField(key) {
    return [...document.querySelectorAll(FIELDS)].find(each => getKey(each) === key);
}

function getTargetControl(event) {
    const {target} = event;
    if (!event.isTrusted || event.button || event.ctrlKey || event.metaKey || event.shiftKey) return null;
    if (target.closest("label [data-testid=stTooltipIcon]")) return null;
    // A disabled button has no pointer events, so the target is its wrapper.
    return target.closest(CONTROLS) ?? target.closest(".stButton, .stDownloadButton")?.querySelector("button");
}

function shouldDefer(control) {
    if (!isConnected() || getKey(control) === "stop") return false;
    if (queue.length || getFocusedField()) return true;
    // A double click repeats one action. After a redraw, its second half could remove the next item of a list.
    if (getControlId(control) === lastClickedId && control.matches("button")) return false;
    return !isAcknowledged() || (control.matches(ACTIONS) && isStale(control));
}

function enqueueClick(id, isNavigation) {
    if (queue.some(click => click.id === id)) return;
    queue.push({id, isNavigation, fieldKey: getFocusedField() && getKey(getFocusedField()), pollsLeft: 0});
    if (queue.length === 1) setTimeout(pollQueue, POLL_MILLISECONDS);
}

function pollQueue() {
    if (!isConnected()) queue.length = 0;
    // Leaving a page does not wait for its long job.
    if (queue.at(-1)?.isNavigation && document.querySelector(".stProgress")) queue.splice(0, queue.length - 1);
    if (queue.length && isAcknowledged() && tryClick(queue[0])) queue.shift();
    document.body.classList.toggle("has-queued-click", queue.length > 0);
    if (queue.length) setTimeout(pollQueue, POLL_MILLISECONDS);
}

// A replaced widget stays in the page, after its replacement, until just after the run.
function isReplaced(field) {
    const container = element => element.closest(".stElementContainer");
    return Boolean(getKey(field)) && container(findField(getKey(field))) !== container(field);
}

function commitField(field) {
    // A date is sent when its calendar closes, which takes a press outside it.
    if (field.closest(".stDateInput")) document.body.dispatchEvent(new PointerEvent("pointerdown", {bubbles: true}));
    field.blur();
}

// Return whether `click` is done: dispatched, or dropped because the finished run has no such control.
function tryClick(click) {
    const field = getFocusedField();
    if (field && getKey(field) === click.fieldKey) {
        // The current run may still replace a stale field, and would then ignore its edit.
        if (click.isNavigation || !(isStale(field) || isReplaced(field))) {
            Object.assign(click, {fieldKey: null, pollsLeft: COMMIT_POLL_COUNT, requestId: lastRequest.id});
            commitField(field);
        }
        return false;
    }
    if (click.requestId === lastRequest.id && click.pollsLeft-- > 0) return false;
    const control = findControl(click.id);
    if (!click.isNavigation && (!control || isStale(control)) && isRunning()) return false;
    lastClickedId = click.id;
    (control?.querySelector("input") ?? control)?.click();
    return true;
}

function suppressEvent(event) {
    event.preventDefault();
    event.stopImmediatePropagation();
}

// The edit of one field can replace another while the user types in it. The replacement takes over focus and text.
function restoreDraft() {
    if (!draft || draft.field.isConnected) return;
    const {key, text} = draft;
    const field = findField(key);
    if (!field) {
        if (!isRunning()) draft = null;
        return;
    }
    field.focus({preventScroll: true});
    if (text === null) return field.select();
    // React ignores an assignment to the element's own `value` property.
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), "value").set.call(field, text);
    field.dispatchEvent(new Event("input", {bubbles: true}));
}

function recordDraft({type, target}) {
    if (!target.matches(FIELDS) || !target.matches("input, textarea")) return;
    draft = {field: target, key: getKey(target), text: type === "input" ? target.value : null};
    lastClickedId = null;
}

const listeners = {
    pointerdown(event) {
        if (!event.isTrusted) return;
        const control = getTargetControl(event);
        isUsingKeyboard = false;
        press = control && shouldDefer(control) ? {
            id: getControlId(control), isNavigation: control.matches(NAVIGATION), x: event.clientX, y: event.clientY,
        } : null;
        if (press) event.stopImmediatePropagation();
        else if (!control) lastClickedId = null;
    },
    // The field keeps its focus, so that no rerun moves the control during the press.
    mousedown: event => press && suppressEvent(event),
    pointerup(event) {
        if (!press) return;
        event.stopImmediatePropagation();
        const control = getTargetControl(event);
        const distance = Math.hypot(event.clientX - press.x, event.clientY - press.y);
        if (MAX_DRAG_PIXELS >= distance || (control && getControlId(control) === press.id)) {
            enqueueClick(press.id, press.isNavigation);
        }
    },
    click(event) {
        if (press && event.isTrusted) return suppressEvent(event);
        const control = getTargetControl(event);
        if (!control) return;
        if (isUsingKeyboard && shouldDefer(control)) {
            suppressEvent(event);
            enqueueClick(getControlId(control), control.matches(NAVIGATION));
        } else lastClickedId = getControlId(control);
    },
    keydown(event) {
        press = null;
        isUsingKeyboard = true;
        if (event.key === "Enter") draft = null;
    },
    focusin: recordDraft,
    input: recordDraft,
    // Removing a focused field can fire this event too, just before the removal.
    focusout: ({target}) => setTimeout(() => {
        if (draft?.field === target && target.isConnected && target !== document.activeElement) draft = null;
    }),
};
for (const [type, listener] of Object.entries(listeners)) window.addEventListener(type, listener, true);
new MutationObserver(restoreDraft).observe(document.body, {subtree: true, childList: true});
