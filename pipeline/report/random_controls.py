"""Random controls. Each is a rule over random word vectors, which stands beside that rule and never wins."""

from collections.abc import Iterable

from pipeline.report.page import About, Table
from pipeline.report.results import Results
from pipeline.report.wording import measured, observations, p_value, signed


def controls_of(about: About) -> dict[str, str]:
    """For each rule that has a control, the control's name."""
    return dict(about.get("controls", {}))


def contenders(models: Iterable[str], about: About) -> list[str]:
    """The models that are no controls, in the same order."""
    controls = set(controls_of(about).values())
    return [model for model in models if model not in controls]


def beside_rules(models: Iterable[str], about: About) -> list[str]:
    """The same order, but with each control right after the first rule that has it.

    >>> beside_rules(["b-random", "a", "b", "c"], {"controls": {"b": "b-random"}})
    ['a', 'b', 'b-random', 'c']
    """
    names, controls, order = list(models), controls_of(about), []
    for model in contenders(names, about):
        order.append(model)
        if controls.get(model) in names:
            order.append(controls[model])
    return list(dict.fromkeys([*order, *names]))


def marked(model: str, about: About) -> str:
    """A model's name as a table has it."""
    return f"{model} (control)" if model in controls_of(about).values() else model


def leads(results: Results, about: About) -> list[Table]:
    """Each rule's lead over its control, unless there are none."""
    rows = []
    for rule in results.ranked.index:
        if (control := controls_of(about).get(rule)) in results.models:
            test = results.overall_test("balanced_accuracy", rule, control)
            own, random = (
                measured(results.ranked.loc[name], "balanced_accuracy") for name in (rule, control)
            )
            rows.append([rule, own, control, random, signed(test.estimate), p_value(test.p_holm)])
    if not rows:
        return []
    caption = (
        "A control is the same rule over random word vectors, so only the rule's lead is owed to its space. "
        f"p is from a paired t-test over {observations(results)}, with Holm's correction."
    )
    columns = ["rule", "balanced accuracy", "control", "balanced accuracy", "lead", "p"]
    return [Table(columns, rows, caption, title="Each rule and its random control")]
