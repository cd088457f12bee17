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


def abbreviations(words: frozenset[str]) -> frozenset[str]:
    """The words cut short, to three letters or more: "sal" for salary."""
    return frozenset(word[:n] for word in words for n in range(3, len(word)))


FILLERS = frozenset({"is", "has", "was", "flag", "yn"})
ROLES = vocabulary("target label outcome depvar") | {"dependent"}
"""Words that say outright that a column is the one to predict."""
VERDICTS = vocabulary(
    "class response resp result decision species status choice verdict prognosis answer dx"
)
"""Words for an answer, which may also describe an input: a passenger's class, a marital status."""
EVENTS = vocabulary(
    "diagnosis survived survival survive died dead death deceased alive mortality churn churned "
    "attrition exited left turnover cancelled canceled retained renewed default defaulted fraud "
    "fraudulent bankrupt delinquent spam approved approve approval accepted rejected reject "
    "denied deny admitted hired promoted passed pass failed fail failure success successful won "
    "win winner bought buy purchase purchased converted conversion clicked click subscribed "
    "responded returned recurrence relapse readmitted malignant callback improved recovered cured "
    "event defect defective vote voted switch play participation respond convicted arrested "
    "dropout graduated completed resigned quit lapsed late delayed escalated infection remission",
    plurals=False,
)
"""Things that happen or do not. Their plurals, such as "failures", count earlier ones."""
CONDITIONS = vocabulary(
    "disease disorder cancer diabetes stroke infected admit risk satisfaction tumor obese "
    "depression severity injury happy happiness"
)
"""Events that are an input about as often as a target."""
RETURNS = vocabulary("sales revenue profit demand yield")
"""What comes of the other quantities, as sales come of a price."""
AMOUNTS = RETURNS | vocabulary(
    "price sale salary salaries wage earnings charge rent tip fare cost value "
    "score rating quality strength performance perf gpa mpg visit claim loss delay"
)
"""Quantities that people set out to predict."""
TOLLS = vocabulary(
    "death fatality fatalities casualties accident crash crime murder incidence mortality birth "
    "case citation trip rental"
)
"""Happenings that are counted."""
RESPONSES = vocabulary(
    "rate count total growth gain change return output production consumption expenditure "
    "concentration conc emission duration time longevity lifespan expectancy "
    "accuracy efficiency activity grade exam test math reading final gross amount biomass"
)
"""What is measured at the end of a study, though often along the way too."""
PERSONAL = vocabulary(
    "age sex gender male female race ethnicity ethnic hispanic black white asian married marital "
    "education educ edu school college degree occupation job religion children child kid family "
    "mother father parent experience exper tenure union height bmi population pop "
    "dependents"
)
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
    "name id code wt wght fold split set dataset note comment remark description source history "
    "timestamp"
)
CALENDAR = vocabulary("year yr quarter month week weekday day dow doy hour minute date season")
ESTIMATES = vocabulary(
    "predicted pred prediction estimated est expected probability prob previous prev prior pre "
    "baseline base initial lag last"
)
"""Words that mark another model's answer, or an earlier one."""
COMPARISONS = vocabulary("per rate ratio pct perc percent percentage share change diff margin")
"""Words that mark a column as calculated from two others."""
OUTCOMES = ROLES | VERDICTS | EVENTS | CONDITIONS | AMOUNTS | TOLLS
INPUTS = PERSONAL | PLACES | DESIGN | BOOKKEEPING | CALENDAR

ENTITIES = vocabulary(
    "row record case obs observation subject subj patient participant respondent person customer "
    "cust client user member employee emp student account acct policy order invoice ticket "
    "transaction loan application booking doc document sample serial phone item product house "
    "household town firm store school individual"
)
"""Things that are given a number to tell them apart."""
GROUPS = vocabulary(
    "unit cluster site plot district county municipality city village commune community region "
    "location hospital clinic company team teacher child mother animal litter herd tree",
    plurals=False,
)
"""Things that may be numbered, though the word may name a quantity: "city" in miles a gallon."""
MEASURES = (
    AMOUNTS
    | CALENDAR
    | vocabulary(
        "time timestamp period age step size dose level experience rank amount paid total count "
        "income balance weight height length depth distance area volume population temperature"
    )
)
"""Words for a real quantity, however evenly its values run."""
