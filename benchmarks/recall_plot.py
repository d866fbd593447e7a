"""Draws recall against effect size for the docs."""

COLOURS = ["#c8452d", "#8fa6ba", "#6b9e78", "#22577a", "#b58bc4"]


def recall_svg(recall):
    def x(risk):
        return 70 + (risk - 0.4) / 0.6 * 380

    def y(share):
        return 270 - 250 * share

    def text(left, top, words, anchor="middle", more=""):
        return f'<text x="{left:.0f}" y="{top:.0f}" text-anchor="{anchor}"{more}>{words}</text>'

    marks = ['<rect width="720" height="320" fill="white"/>', text(260, 310, "Added risk, as a share of the standard")]
    marks.append(text(-145, 18, "Planted causes found", more=' transform="rotate(-90)"'))
    for share in (0, 0.25, 0.5, 0.75, 1):
        marks += [f'<path d="M65 {y(share):.0f}H455" stroke="#e3e8ed"/>', text(60, y(share) + 4, f"{share:.0%}", "end")]
    marks += [text(x(risk), 289, risk) for risk in next(iter(recall.values()))]
    for place, (name, shares) in enumerate(recall.items()):
        points = " ".join(f"{x(risk):.0f},{y(share):.0f}" for risk, share in shares.items())
        look = f'fill="none" stroke="{COLOURS[place]}" stroke-width="{2 if place else 3.5}"'
        marks += [f'<polyline points="{points}" {look}/>', f'<path d="M470 {30 + 22 * place}h20" {look}/>']
        marks.append(text(497, 34 + 22 * place, name, "start"))
    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 320" font-family="sans-serif" font-size="13">'
    return "\n".join([opening, *marks, "</svg>\n"])
