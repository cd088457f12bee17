"""Fitted models of scikit-learn, XGBoost, LightGBM and `explorer.cart`, as trees that we can draw.

    ensemble = open_model(model, X, y)  # X and y are optional. No tree is converted yet.
    len(ensemble), ensemble.name, ensemble.title(3)  # For a picker.
    member = ensemble[3]  # Converted now, and kept.
    tree_scene(member.model, Frame(hidden=member.hidden))
    member.apply(X)  # The leaf numbers that the model's own library gives.

`Member` says what each tree can show. Each library has a `Source`, which gives a tree as `Nodes`
and rows as the numbers that the library compares; `convert` makes our `Tree` of those. Treelite,
the optional extra `models`, reads the formats of the boosting libraries. A scikit-learn `tree_` is
already arrays like ours, and needs no extra. Only live objects are taken: nothing is unpickled.
`pipeline` traces what a pipeline's steps did to each column, and `decoding` undoes it.
"""

from explorer.foreign.ensemble import Ensemble, ModelScore, open_model
from explorer.foreign.member import Member

__all__ = ["Ensemble", "Member", "ModelScore", "open_model"]
