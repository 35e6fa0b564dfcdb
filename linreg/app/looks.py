"""What Streamlit has no option for: a few styles, and a few small scripts."""

from linreg.app import decimal_comma

_STYLE = """<style>
[data-testid=stMainBlockContainer] { max-width: 78rem; padding-top: 4.2rem; padding-bottom: 3rem; }
div:has(> .st-key-unseen) { display: none; }
[data-testid=stMetricValue] { font-size: 1.7rem; }
/* On a phone, the verdict and the curve come before the settings. */
.st-key-training > div > [data-testid=stHorizontalBlock] { flex-wrap: wrap-reverse; }
[data-testid=stCaptionContainer] { opacity: 0.8; }
[data-testid=stMultiSelect] [data-tag], [data-testid=stMultiSelect] [data-tag] * { max-width: 100%; }
/* click_queue.js must see a click on a button that the pending edit will enable. */
:is(.stButton, .stDownloadButton) button:disabled { pointer-events: none; }
:is(.stButton, .stDownloadButton):has(button:disabled) { cursor: not-allowed; }
.has-queued-click * { cursor: progress !important; }
.katex-display { overflow: auto hidden; padding-bottom: 2px; }
@media (max-width: 640px), (hover: none) {
    .modebar, [data-testid=stElementToolbar] { display: none !important; }
}
</style>"""
_HANDLE_PAUSES = """<script>
// Plotly rejects a running animation's promise, with no reason, when one of its own controls interrupts it.
window.onpointerdown = event => {
    window.isAtControls = Boolean(event.target.closest(".updatemenu-container, .slider-container"));
};
window.onunhandledrejection = event => {
    if (event.reason === undefined && window.isAtControls) event.preventDefault();
};
</script>"""
_CLOSE_THE_MENU = """<script>
// On a phone the pages are listed in a drawer, which would stay over the page that was picked.
window.onclick = event => {
    if (event.target.closest("[data-testid=stSidebarNavLink]")) {
        setTimeout(() => document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click());
    }
};
</script>"""
_PLAIN_NAMES = r"""<script>
// Streamlit gives screen readers a label's Markdown, with the backslashes that escape users' text.
window.namer ??= new MutationObserver(() => {
    for (const element of document.querySelectorAll('[aria-label*="\\\\"]')) {
        const name = element.getAttribute("aria-label");
        if (name !== element.plainName) {
            element.plainName = name.replace(/\\(.)|\u2060/g, "$1");
            element.setAttribute("aria-label", element.plainName);
        }
    }
});
window.namer.observe(document.body, {subtree: true, childList: true, attributeFilter: ["aria-label"]});
</script>"""
MARKUP = _STYLE + _HANDLE_PAUSES + _CLOSE_THE_MENU + _PLAIN_NAMES + decimal_comma.SCRIPT
