"""Describes English words by their meaning, so that what is learnt of one reaches its neighbours.

The meanings are the embeddings of all-MiniLM-L6-v2, which is downloaded from huggingface.co.
"""

import numpy as np
from huggingface_hub import hf_hub_download
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

from explorer.arrays import Floats, Ints
from explorer.problem import names
from explorer.problem.names import vocabulary

MODEL = "Xenova/all-MiniLM-L6-v2"
SEED_SCALE = 2
"""Above 1, the fit sooner moves a whole class of words than a single one."""
RIDGE = 0.3
LEAST_VARIANCE = 0.05

VERDICTS = vocabulary(
    "class response resp result decision species status choice verdict prognosis answer dx"
)
"""Words for an answer, which may also describe an input: a passenger's class, a marital status."""
CONDITIONS = vocabulary(
    "disease disorder cancer diabetes stroke infected admit risk satisfaction tumor obese "
    "depression severity injury happy happiness"
)
"""Events that are an input about as often as a target."""
PLACES = vocabulary(
    "x region state country nation county city town district area zip postcode site location urban "
    "rural north south east west latitude longitude lat lon long lng distance dist"
)
DESIGN = vocabulary(
    "treatment treat treated trt group arm control condition dose block plot batch replicate rep "
    "trial run phase period session wave method variety drug diet"
)
"""What an experimenter sets."""
BOOKKEEPING = vocabulary(
    "name id code wt wght fold split set dataset note comment remark description source history"
)
ESTIMATES = vocabulary(
    "predicted pred prediction estimated est expected probability prob previous prev prior pre "
    "baseline base initial lag last"
)
"""Words that mark another model's answer, or an earlier one."""
SEEDS = (
    *(names.ROLES, VERDICTS, names.EVENTS, CONDITIONS, names.AMOUNTS, names.TOLLS, names.RESPONSES),
    *(names.PERSONAL, PLACES, DESIGN, BOOKKEEPING, names.CALENDAR, ESTIMATES),
)
"""Classes of words. The fit decides what each is worth."""


def embedded_words() -> tuple[list[str], Floats]:
    """The model's whole words and the seed words, each with a centred unit vector."""
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    session = InferenceSession(hf_hub_download(MODEL, "onnx/model_quantized.onnx"))
    whole = {w for w in tokenizer.get_vocab() if w.isascii() and w.isalpha() and len(w) > 2}
    words = sorted(whole.union(*SEEDS))
    tokens = [e.ids[: sum(e.attention_mask)] for e in tokenizer.encode_batch(words)]
    lengths = np.array([len(each) for each in tokens])
    vectors = np.zeros((len(words), 384), np.float32)
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        for batch in np.array_split(alike, len(alike) // 256 + 1):
            ids = np.array([tokens[k] for k in batch])
            inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            vectors[batch] = session.run(None, inputs)[0].mean(axis=1)
    vectors = _unit(vectors)
    return words, _unit(vectors - vectors.mean(axis=0))


def word_features(words: list[str], vectors: Floats, used: Ints) -> Floats:
    """For each word, its likeness to the `used` ones, whitened, and its share in each seed class.

    A word in no class gets its shares by kernel ridge regression on those that are in one.
    """
    variances, axes = np.linalg.eigh(_likeness(vectors[used], vectors[used]))
    kept = variances > LEAST_VARIANCE
    meanings = _likeness(vectors, vectors[used]) @ (axes[:, kept] / np.sqrt(variances[kept]))
    shares = np.array([[word in seeds for seeds in SEEDS] for word in words], np.float32)
    listed = shares.any(axis=1)
    likeness = _likeness(vectors, vectors[listed])
    among = likeness[listed] + RIDGE * np.eye(listed.sum())
    shares[~listed] = likeness[~listed] @ np.linalg.solve(among, shares[listed])
    return np.hstack([meanings, SEED_SCALE * shares])


def _likeness(some: Floats, others: Floats) -> Floats:
    """The cosine, squared with its sign, so that near neighbours count most."""
    cosines = some @ others.T
    return cosines * np.abs(cosines)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
