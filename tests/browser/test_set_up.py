"""An analyst's way from a table to a sound score."""

import numpy as np
from playwright.sync_api import expect


def customers():
    """Customers who leave early in their contract. Only those who left have a refund."""
    rng = np.random.default_rng(0)
    lines = ["months,calls,plan,refund,left"]
    for _ in range(300):
        months, calls = rng.uniform(1, 60), rng.integers(0, 9)
        has_left = months + rng.normal(0, 12) < 25
        refund = rng.uniform(5, 50) if has_left else 0
        plan, left = rng.choice(["basic", "full"]), "yes" if has_left else "no"
        lines.append(f"{months:.1f},{calls},{plan},{refund:.2f},{left}")
    return "\n".join(lines)


def test_a_table_goes_through_set_up_to_a_whole_model_that_survives_a_reload(visit):
    user = visit("/").upload("customers.csv", customers())
    user.sees("customers.csv", ".pg-set-up").settle()
    expect(user.page.get_by_role("checkbox", name="refund")).not_to_be_checked()
    user.press("Fit on 3 features").arrive("Classify").sees("Test accuracy")
    assert user.query["model"] == "logistic"
    picture = user.picture
    user.page.reload()
    assert user.sees("Test accuracy").settle().picture == picture
