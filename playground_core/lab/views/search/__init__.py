"""The search box: from a course's term to the model, panel, control or lesson that shows it."""

from playground_core.lab.figures.basics import Spec
from playground_core.lab.state.handlers.search import FOUND, QUERY
from playground_core.lab.state.messages import to_message
from playground_core.lab.views.context import Context
from playground_core.lab.views.search.index import index
from playground_core.lab.views.search.matching import best_matches

MAX_RESULTS = 7


def box(context: Context) -> Spec:
    state = context.state
    query = state.choices.get(QUERY, "")
    found = best_matches(query, index(), MAX_RESULTS) if query.strip() else []
    return {
        "kind": "search",
        "key": "search",
        "label": "Search for a term",
        "value": query,
        "results": [
            {
                "name": item.name,
                "where": item.where,
                "definition": item.definition,
                "event": to_message(item.event(state)),
            }
            for item in found
        ],
        # The key of the control to bring into view, and a count that tells one visit from the next.
        "found": state.choices.get(FOUND),
    }
