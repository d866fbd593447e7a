"""An investigation in full for a page, and in brief for a terminal."""

from itertools import groupby

from yieldminer_algorithms.errors import listing
from yieldminer_workers.investigation import Investigation
from yieldminer_workers.views.amounts import level
from yieldminer_workers.views.causes import answer, cause_details, causes_grid, suspects_in_words
from yieldminer_workers.views.cba import show_early_detection
from yieldminer_workers.views.knowledge import show_remeasured
from yieldminer_workers.views.parts import Grid, Heading, Part, Stats, Text
from yieldminer_workers.views.patterns import show_patterns
from yieldminer_workers.views.recipe import recipe_in_words, show_recipe
from yieldminer_workers.views.regression import show_regression
from yieldminer_workers.views.selection import show_consensus
from yieldminer_workers.views.trend import show_trend, trend_in_words

_CONFIRMED = "Do the confirmed rules still hold?"


def show_investigation(result: Investigation) -> list[Part]:
    is_rate, recipe = result.causes.is_rate, result.recipe
    sections = {
        f"Did {'scrap' if is_rate else result.causes.target} change?": result.trend and show_trend(result.trend),
        "What causes it?": cause_details(result.causes),
        _CONFIRMED: _confirmed(result),
        "Key parameters": result.ranking and show_consensus(result.ranking),
        "Effects": result.effects and show_regression(result.effects),
        "What should we run?": recipe and result.causes.causes and show_recipe(recipe),
        "Can we catch it earlier?": result.early and result.early.placed and show_early_detection(result.early),
        "Risky combinations": result.patterns and show_patterns(result.patterns),
        "What was assumed": [*_assumptions(result), *_leaks(result)],
    }
    parts = _opening(result)
    for title, section in sections.items():
        parts += [Heading(title), *section] if section else []
    return parts


def brief(result: Investigation) -> list[Part]:
    found, parts = result.causes, _opening(result)
    if result.trend:
        parts.append(Text(trend_in_words(result.trend)))
    if found.causes:
        parts += [Heading("Causes"), causes_grid(found.causes, found)]
        alike = {name: others for cause in found.causes for name, others in cause.stand_ins.items()}
        parts += [Text(f"{name} cannot be told apart from {listing(alike[name], 4)}.", "warning") for name in alike]
    if found.suspects:
        parts += [Heading("Suspects, not established"), *suspects_in_words(found)]
    if confirmed := _confirmed(result):
        parts += [Heading(_CONFIRMED), *confirmed]
    if result.recipe and result.recipe.windows:
        windows = [Text(f"  {window.run}") for window in result.recipe.windows]
        parts += [Heading("Recipe"), *windows, Text(recipe_in_words(result.recipe))]
    parts += [Heading("Key parameters (leads, not proof)"), Text(listing(result.key_parameters, 12))]
    return [*parts, Heading("Assumed"), *_assumptions(result)]


def _opening(result: Investigation) -> list[Part]:
    scope, found = result.scope, result.causes
    overall = level(found.overall, found.is_rate)
    stats = [("Units", f"{scope.units:,}")]
    if scope.bad is None:
        stats += [(f"Mean {found.target}", overall), ("Bad when", scope.bad_means.replace("either", "high or low"))]
    else:
        stats.append((f"Scrap ({found.target} is {scope.bad_means})", f"{scope.bad:,} ({overall})"))
    stats += [("Lots", f"{scope.lots:,}")] if scope.lots else []
    return [Text(answer(found), "lead"), Stats([*stats, ("Parameters", f"{found.parameters:,}")])]


def _confirmed(result: Investigation) -> list[Part]:
    found = result.confirmed
    return show_remeasured(found) if found and (found.rules or found.other_outcomes) else []


def _assumptions(result: Investigation) -> list[Part]:
    notes = [*result.scope.notes, *result.causes.notes]
    columns = sorted(result.scope.set_aside, key=lambda column: column.reason)
    for reason, group in groupby(columns, lambda column: column.reason):
        if reason != "leak":
            notes.append(f"Set aside as {reason}: {listing((column.name for column in group), 6)}.")
    return [Text(note, "note") for note in notes]


def _leaks(result: Investigation) -> list[Part]:
    leaks = [column for column in result.scope.set_aside if column.reason == "leak"]
    return [Grid({"Leak": "text", "Evidence": "text"}, [[leak.name, leak.detail] for leak in leaks])] if leaks else []
