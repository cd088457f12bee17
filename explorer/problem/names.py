"""The words in a column's name, and what they suggest about its role."""

import re


def words_of(name: str) -> list[str]:
    """A name as lower-case words: "PassengerId" and "passenger_ID" give passenger, id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return re.findall(r"[^\W\d_]+|\d+|#", spaced.lower())


def vocabulary(words: str, plurals: bool = True) -> frozenset[str]:
    """The words of a text, with their plurals."""
    endings = ("", "s") if plurals else ("",)
    return frozenset(word + ending for word in words.split() for ending in endings)


FILLERS = frozenset({"is", "has", "was", "flag", "yn"})
ROLES = vocabulary("target label outcome")
"""Words that say outright that a column is the one to predict."""
VERDICTS = vocabulary("class response result decision species status choice verdict prognosis")
"""Words for an answer, which may also describe an input: a passenger's class, a marital status."""
EVENTS = vocabulary(
    "diagnosis survived survival survive died dead death deceased alive mortality churn churned "
    "attrition exited left turnover cancelled canceled retained renewed default defaulted fraud "
    "fraudulent bankrupt delinquent spam approved approve approval accepted rejected reject "
    "denied deny admitted hired promoted passed pass failed fail failure success successful won "
    "win winner bought buy purchase purchased converted conversion clicked click subscribed "
    "responded returned recurrence relapse readmitted malignant callback improved recovered cured "
    "event defect defective vote voted switch play participation",
    plurals=False,
)
"""Things that happen or do not. Their plurals, such as "failures", count earlier ones."""
CONDITIONS = vocabulary("disease disorder cancer diabetes stroke infected admit risk satisfaction")
"""Events that are an input about as often as a target."""
RETURNS = vocabulary("sales revenue profit demand yield")
"""What comes of the other quantities, as sales come of a price."""
AMOUNTS = RETURNS | vocabulary(
    "price sale salary salaries wage earnings charge rent tip fare cost value "
    "score rating quality strength performance perf gpa mpg visit claim loss delay"
)
"""Quantities that people set out to predict."""
BACKGROUND = vocabulary(
    "x age sex gender male female race ethnicity ethnic hispanic black white married marital "
    "education educ school occupation job religion children kid region state country county city "
    "zip postcode site location urban latitude longitude lat lon long lng name id code treatment "
    "trt weight wt wght fold split set dataset note comment remark description source history"
)
"""Facts that are known beforehand, and bookkeeping."""
CALENDAR = vocabulary("year yr quarter month week weekday day dow hour minute date season")
ESTIMATES = vocabulary("predicted pred prediction estimated est probability prob previous prior")
"""Words that mark another model's answer, or an earlier one."""

ENTITIES = vocabulary(
    "row record case obs observation subject subj patient participant respondent person customer "
    "cust client user member employee emp student account acct policy order invoice ticket "
    "transaction loan application booking doc document sample serial phone item product house "
    "household town firm store school"
)
"""Things that are given a number to tell them apart."""
MEASURES = (
    AMOUNTS
    | CALENDAR
    | vocabulary(
        "time timestamp period age step size dose level experience rank amount paid total count "
        "income balance weight height length depth distance area volume population temperature"
    )
)
"""Words for a real quantity, however evenly its values run."""
