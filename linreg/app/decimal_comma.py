"""A script that lets every number box accept a decimal comma.

Where the browser's locale has a decimal point, a number input discards a typed comma, so 0,05 became 5.
The script rewrites the text as it is typed or pasted, so the box always shows the value that is sent.
"""

SCRIPT = r"""<script>
if (!window.acceptsDecimalComma) {
    window.acceptsDecimalComma = true;
    const groupsWithCommas = (0.5).toLocaleString().includes(".");
    const normalizeNumber = text =>
        groupsWithCommas && /^[-+]?[1-9]\d{0,2}(,\d{3})+$/.test(text)
            ? text.replaceAll(",", "")
            : text.replace(/[.,](?=.*[.,])/g, "").replace(",", ".");

    // The text as typed, once it has a comma: only later digits tell 1,25 from 1,250.
    let typedText = null;
    const resetTypedText = () => { typedText = null; };
    document.addEventListener("focusout", resetTypedText, true);
    document.addEventListener("pointerdown", resetTypedText, true);
    document.addEventListener("keydown", event => {
        const isNavigation = /^(Arrow|Home|End|Enter|Escape)/.test(event.key);
        if (isNavigation || event.ctrlKey || event.metaKey) resetTypedText();
    }, true);

    document.addEventListener("beforeinput", event => {
        const input = event.target, data = event.data?.replace(/\s/g, "");
        if (input.type !== "number") return;
        const hasSelection = String(getSelection()) !== "";
        const isBackspace = event.inputType === "deleteContentBackward";
        if (hasSelection || !(data || isBackspace)) resetTypedText();
        if (typedText === null && !data?.includes(",")) return;
        event.preventDefault();

        if (typedText === null) {
            if (hasSelection) document.execCommand("delete");
            // A number input does not expose its caret, so select the text after it.
            getSelection().modify("extend", "forward", "lineboundary");
            const suffix = String(getSelection());
            if (suffix) {
                document.execCommand("insertText", false, normalizeNumber(data) + suffix);
                for (const _ of suffix) getSelection().modify("move", "backward", "character");
                return;
            }
            input.select();
            typedText = String(getSelection());
        }
        typedText = isBackspace ? typedText.slice(0, -1) : typedText + data;
        input.select();
        document.execCommand("insertText", false, normalizeNumber(typedText));
        if (!typedText.includes(",")) resetTypedText();
    }, true);
}
</script>"""
