"""The English that all notations share. The patterns apply to `PlainText`."""

import re

from deckproof.claims.extract.words import CARDINALS

INDICES = {"first": 1, "largest": 1, "leading": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5}
INDICES |= {"last": -1, "smallest": -1} | CARDINALS
INDEX = rf"(\d{{1,4}}|{'|'.join(INDICES)})(?:st|nd|rd|th)?"
NUMBER = r"(?<![\w.])-?(?:\d{1,3}(?:,\d{3})+(?![\d,]\d)|\d+|(?=\.\d))(?:\.\d+)?(?: ?%)?(?!\.?\d)"
# In a phrase, a sign may stand apart from its number, and a count may be a word.
PHRASE_NUMBER = (
    rf"(?=[-.\d]|\b[a-z])((?:-\s*)?(?:(?<=_)\d++|{NUMBER})|\b(?:{'|'.join(CARDINALS)})\b)"
)
# An exponent is part of a formula.
DATA_NUMBER = re.compile(rf"(?<!\^){NUMBER}")
NUMBER_LIST = re.compile(
    rf"[(\[{{]?\s*{NUMBER}(?:(?:\s*,\s*(?:and )?| and | to ){NUMBER})+\s*[)\]}}]?|{NUMBER}"
)
ENUMERATION = re.compile(rf"{NUMBER}(?:, {NUMBER})+,? and {NUMBER}(?! [a-z])")
# The next item of a list whose items have notes: "131 (4 parameters) and 124 (7 parameters)".
ANNOTATED_ITEM = re.compile(
    rf"(?: \([^()]*\)| for [^,.;]{{1,30}}?)(?:,? and|,) ({NUMBER})(?= \(| for )"
)
# The counts before the last of a list.
LIST_HEAD = re.compile(r"(?<![\w.,=-])(?<!= )(?:\d+, )*\d+,? and $")
# After these, a number is only the start of an expression or of a compound word.
CONTINUATION = re.compile(
    r" ?(?:[+*/×·^²±=\\]|- ?\d|\(-?[\d.]+\)|times\b|million|thousand)|\(|-?[^\W\d]"
)

_SUBJECT = r"""(?:model|node|leaf|child|region|split|cluster|data|dataset|set|series|sample|fit|line
    |regression|observation|point|predictor|tree|test|matrix|GLM)s?"""
# What may stand between a name and its value.
CONNECTOR = re.compile(
    rf"""(?: (?![ ]\([-\d. ]+,[-\d., ]+\)) [ ]? \( [^()=\n]{{1,25}} \) )?  # a note, but not a tuple
    (?: [ ](?:value|statistic|estimate|score)s? )?
    (?P<qualifier> [ ](?:of|for|in|at) (?:[ ](?:the|an?|this|that|these))?
        (?:[ ]\w+){{0,2}}? [ ]{_SUBJECT} (?:[ ](?-i:[A-Z\d]{{1,3}})\b)?
      # Unlike "of", these say where a value applies, and do not name another quantity.
      | [ ](?:for|in|from)[ ](?:an?|this) (?:[ ](?!and|with|wh|that)[a-z-]+){{1,3}}?
        (?=[ ](?:is|was)\b) )?
    (?: \s* (?P<sign>[=≈]) | [ ]? (?P<colon>:)
      | [ ](?: is | are | was | were | equals? | of | (?:is[ ])?equal[ ]to
             | (?:comes|works)[ ]out[ ](?:to|at|as) )\b :?
      | (?P<space>(?=[ ])) )
    (?: \s* (?: about | approximately | roughly | therefore | thus | then | exactly | ≈ ) )* \s*
    """,
    re.I | re.X,
)
# A list is its name's value even after a long qualifier, unless that is about the raw variables.
LIST_QUALIFIER = re.compile(
    r"""[ ](?:of|between|for) (?:[ ](?!variable|feature|predictor|and\b)(?:[a-z-]{2,}|a|PC\d)){1,6}?
    (?=[ ](?:is|are)[ ]\(?-?[\d.]+,[ ])""",
    re.X,
)
# Before a symbol, these make it an operand.
OPERAND_PREFIX = re.compile(
    r"(?:[+/×·^√±]|(?<=.)\*|\\[a-z]*(?:frac|sqrt)|\b(?:ln|log|exp)) ?\(?$|[^\s:] ?- ?$|[)|]\Z"
)
# Only these words may precede a name in words. Any other may change its meaning.
NAME_PREFIX = re.compile(
    r"""(?: ^ | [^\w\s] | \n | \d | \b (?: the | an? | its | their | this | that | and | so
          | thus | hence | then | therefore | with | has | have | had | gives | yields | reports
          | is | are | but | while | whose | if | given | where | calculate | compute | find
          | determine | estimate | give | construct | \w+'s ) )
    (?: \s* \b (?: estimated | fitted | sample | least[ -]squares | OLS | resulting | corresponding
          | model | node | overall | observed | maximi[sz]ed | final | approximate | regression
          | predicted | simple | usual | unbiased | two | three | four | five | six ) )* \s* $""",
    re.I | re.X,
)
# These make a name or a symbol refer to another quantity, or to a part of one.
MODIFIER_PREFIX = re.compile(
    r"""\b (?: (?: change | difference | increase | decrease | drop | reduction | rise | ratio | sum
                 | square | root | log | error | variance | deviation | bound | limit | half
                 | interval | test | statistic | value(?<!the[ ]value) )s? [ ](?:in|of|for|to|on)
             | new | critical | adjusted | partial | twice | average | not | H_?[0a1]: )
    (?:[ ]the)? \s* $""",
    re.I | re.X,
)
# "The width of the interval" is not the interval.
ATTRIBUTE_PREFIX = re.compile(r"\bthe (?!value|estimate)(?:\w+ ){1,2}of (?:the |an? )?$")
SENTENCE_END = re.compile(r"(?:^|[.\n])\s*$")
QUESTION_MARK = re.compile(r"(?: \([^()]*\))?\?")
# The options, or the answer, complete the sentence: "Its residual is:".
OPEN_PREDICATE = re.compile(
    r" (?:is|are|equals)(?: closest to| approximately| equal to)?(?: ?[:?…])? *"
    r"(?:\n\s*\(?[Aa][.)]|\s*$)"
)
CONJUNCTION_PREFIX = re.compile(r"(?:[^\W\d]|²) and (?:the )?$")
PLURAL_VERB = re.compile(r"\b(?:are|were)\b")
_ASK = "calculate|compute|find|determine|estimate|give|construct|obtain|report|predict"
REQUEST = re.compile(rf"\b(?:{_ASK}|convert|(?:at |for )?what|which|how)\b(?:[^.,?\n]|\.\d)*", re.I)
REQUEST_PREFIX = re.compile(
    rf"""\b (?: {_ASK} | what(?:[ ]is|[ ]are|'s)? ) \b (?: [^.?\n]* (?:,|\band) )?
    (?: \s* \b (?: the | an? | its | their | this | (?:value|estimate)[ ]of | estimated?
          | fitted | sample | OLS | least[ -]squares | resulting | overall | approximate | \w+'s )
    \b )* \s* $""",
    re.I | re.X,
)
REQUEST_SUFFIX = re.compile(
    r"""(?:[ ](?:value|statistic|estimate)s?)? \s*
    (?: $ | [.?,(\d] | (?:and|by|for|at|when|using|if|given|from|with|under|between|to)\b
      | (?:of|in)[ ](?:the|this|that|these|each|an?|observation|point|model|node|cluster|x|X)
        \b )""",
    re.X,
)
# A request with one of these asks for something other than the quantity that it mentions.
DERIVED_REQUEST = re.compile(
    r"""\b (?: increase | decrease | differ | rise | fall | improve | far | left(?![ ]out) | lost
        | remain | unexplained | minus | plus | times | percent(?:age)?[ ](?:do|change) | than
        | many | exceed(?=[ ](?:the|its)\b) | needed | why | cutoff | threshold
        | (?:ratio|sum|product)[ ]of[ ](?!sq) | (?:at|for)[ ]what )""",
    re.I | re.X,
)
# A name that also starts a request.
REQUEST_VERB = re.compile(
    r"(?:^|(?<=[.?\n] )|(?<=\n))(?:Forecast|Predict)\b|(?<=, )(?:forecast|predict)\b|[Hh]ow many\b"
)
# The question goes on to change its data or its model.
CHANGE = re.compile(
    r"""\b (?: add(?:s|ed|ing)? | remov\w+ | drop(?:s|ped|ping)? | delet\w+ | omit\w*
        | exclud(?:ed|ing) | doubl\w+ | tripl\w+ | halv\w+ | multipl(?:y|ied) | rescal\w+
        | converted | replac(?:ed?|ing) | corrected | refit\w* | instead | mistaken\w*
        | incorrectly | wrongly ) \b""",
    re.I | re.X,
)
# In a request, these make it ask for a multiple, a bound or the counterpart of a quantity.
QUALIFIER = re.compile(
    r"""\b (?: per | among | relative[ ]to | as[ ]a[ ](?:share|fraction|multiple) | multiplied
        | divided | half | root | (?<=ed[ ])total | conditional | would | could | always
        | (?<=-)only | other(?![ ](?:pred|var|feat|things)) ) \b""",
    re.I | re.X,
)
QUALIFYING_CLAUSE = re.compile(
    r"""\b (?: if | when | once | after | around | under | except | without | ignoring )
    [ ] (?! (?:the[ ]\w+|both|each|that|this) [,.?] )  # "after the split" refers to the problem
    (?: (?! [ ]and[ ] ) [^,.?;()] )*? (?P<last>\w+) (?= [ ]and[ ] | [,?;] | \.(?!\d) | $ )""",
    re.I | re.X,
)
# The question has its own definition of a quantity.
OWN_DEFINITION = re.compile(r"\b(?:convention|version|variant)\b|\bthe [\w' -]{0,25}\bform\b", re.I)
SPELLED_COUNT = re.compile(rf"(?<!the )(?<!these )(?<!first )\b(?:{'|'.join(CARDINALS)})\b")
# Two of these in one question imply a conversion.
TIME_UNIT = re.compile(r"\b(da(?=y|ily)|week|month|quarter|year|decade)", re.I)
# A number after one of these is a label.
LABEL_PREFIX = re.compile(
    r"""(?: \b (?: model | class | node | leaf | region | cluster | group | observation | point
          | split | base | lag | step | part | question | exercise | problem ) [ -]?
        | (?:^|AR|MA) \( | _[\w.,+/-]* ) $""",
    re.I | re.X | re.M,
)
POINT_SEPARATOR = re.compile(r"(?:[\s,]|\band\b)*(?:\b[A-Za-z]_?\d?\s*[=:]?\s*)?")
GROUP_HEADING = re.compile(r"(?:initial |current )?(?:cluster|group|assignment)", re.I)
INDEX_HEADING = re.compile(r"|i|t|#|id|obs\.?|observation|point|node|region|leaf|time|year", re.I)
NODE = re.compile(r"\b(?:node|leaf|left|right|child|region|branch|parent|other)\b|\)|R_?\d", re.I)
NOUN_SUFFIX = re.compile(r"\x03? (?!and\b)[a-z]{2}")
TOTAL_SUFFIX = re.compile(
    r"(?: training)? (?:observations|obs|points|cases|samples|records|policies|patients)\b"
    r"(?! (?:of|in|from|with) )"
)
# The sentence is about a value that the answer does not assert.
DENIAL = re.compile(
    r"\b(?:if|would|suppose|whether|mistake|wrong|incorrect|trap|pitfall|forget|e\.g|example)", re.I
)

# The search for a reading.
SENTENCE = re.compile(r"(?:[^.?!\n]|\.(?=\S)|(?<=Std)\.|(?<=\bvs)\.|\n(?=[a-z]))+[.?!]?")
# A request starts after a verb such as "find", and at one that says what it asks for.
REQUEST_START = re.compile(
    r"""(?: ^ | (?<=[.?,:]\s) | (?<=\n) | \b(?:and|to(?![ ]test)|then)[ ] )
    (?: (?: calculate | compute | find | determine | estimate | give | construct | obtain | report
          | evaluate | recover | convert[^.?]{1,20}?[ ](?:in)?to | get | build | form | perform
          | apply | carry[ ]out ) \b
      | (?= (?:predict|forecast|test|approximate|reconstruct)\b ) )
    | \b (?= (?:what|how)\b ) | (?: ^ | (?<=[.?,]\s) ) (?=which\b)""",
    re.I | re.X | re.M,
)
# "At what age is the probability 0.5?" asks for what precedes its verb.
INVERSE_REQUEST = re.compile(r"\b(?:at|for) wh(?:at|ich) .*?(?= (?:is|are|does|do|will) )", re.I)
QUESTION_END = re.compile(r"(?:\?|\b(?:is|are|equals|closest to|approximately):?)\s*$")
COMMAND = re.compile(r"\s*(?!(?:use|assume|explain|describe|define)\b)[a-z]+ (?:the|its) ", re.I)
LEADING_CLAUSES = re.compile(r".*, ")
# Each part of a request may ask for something else.
REQUEST_PART = re.compile(r"(?: and )?(?:(?! and ).)+", re.S)
# What follows these is a given of a request, and not its object.
CONDITION = re.compile(
    r"\b(?:if|when|for|at|given|using|with|where|whether|assuming|than|from)\b", re.I
)
# Before a name, these ask for a part or a variant of the quantity.
VARIANT = re.compile(
    r"\b(?:margin|wide|width|half|upper|lower|end|maximum|minimum|corrected|squared)\b"
)
# The question may give a variable in another unit than its equation does.
SCALED_UNIT = re.compile(r"hundred|thousand|million|000s|centi|kilo|%")
# Between two words of one noun phrase.
MODIFIER_GAP = re.compile(r" (?:(?:squared|mean|total|average|standard|test) )?")
CLOSED_QUESTION = re.compile(r" and (?:is|are|does|do|say|state|explain|interpret)\b")
VALUE_SUFFIX = re.compile(r"(?: ?=| is| of)? ?\(?-?\d*\.\d| ?= ?-?\d")
OPERAND_SUFFIX = re.compile(r" ?[-+] ?ˆ?[βb]")
CONTENT_WORD = re.compile(r"\b(?!(?:of|the|an?|for|in|on|by|is)\b)[^\W_]+")
ELEMENT_INDEX = re.compile(
    r"(?:\b(?:PC|lag|component|first)[ -]?|(?=\b(?:first|second|third|fourth|fifth|last)\b))"
    + INDEX,
    re.I,
)
# The words after a number that may say what it is: "5 additional years".
NOUN_PHRASE = re.compile(
    r"(?:[ -](?!(?:and|with|at|on|in|for|is|are|has|have|gives?|to|when|using)\b)"
    r"[^\W\d][\w']*){1,4}"
)
CLOSING_SUBJECT = re.compile(
    r"(?:^|[.\n] ?|\b(?:so|thus|hence|therefore),? )the ([a-z²' -]{3,40}) is "
    r"(?:(?:about|approximately|therefore) )?$",
    re.I,
)
# The start of each word that may distinguish one share from another.
CLAUSE_STEM = re.compile(r"\b(?!about|approx|roughly|therefore|total|model|regression)[a-z]{4}")
PREDICTED = re.compile(r"\bpred|classified|flagged", re.I)
NEGATIVE_CLASS = re.compile(r"\b(?:no|not|non|neg\w*|0)\b", re.I)
NEGATED_LEVEL = re.compile(r"\b(?:non|not|no|without)[ -](?:an? )?$", re.I)
ESTIMATE_HEADING = re.compile(r"estimate|coef|ˆ?β|b(?:_|$)", re.I)
INTERCEPT = re.compile(r"intercept|constant", re.I)


def parse_index(word: str) -> int | None:
    """Return the index that `word`, a match of `INDEX`, stands for."""
    return int(word) if word.isdigit() else INDICES.get(word.lower())
