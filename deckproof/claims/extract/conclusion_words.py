r"""The English vocabulary of questions and conclusions.

In the patterns, `\x02` and `\x03` are the delimiters `MATH_START` and `MATH_END`.
"""

import re

from deckproof.claims.extract.keywords import KeywordPattern

# What a question asks for.
_CALCULATION_VERBS = r"""find|calculate|compute|evaluate|determine|estimate|solve|simplify|predict
    |forecast|construct|complete|fit|derive|convert|tabulate|work[ ]out|how[ ](?:many|much)"""
CALCULATION_REQUEST = KeywordPattern(rf"\b(?:{_CALCULATION_VERBS})\b", flags=re.I | re.X)
REQUEST = re.compile(
    rf"""\b(?:{_CALCULATION_VERBS}|what|which|give)\b
    | (?:^|(?<=[.:]\s)) (?:is|are|does|do|should|can|test|state)\b""",
    re.I | re.X | re.M,
)
EXPLANATION_REQUEST = KeywordPattern(
    r"\b(?:why|explain|define|describe|interpret|what does|what is meant|how (?:do|does|is|are))\b"
)
DECISION_REQUEST = re.compile(
    r"""\b (?: whether | decide | conclu(?:de|sion) | classify
           | which(?![ ](?:is|are|has|have)\b) ) \b
    | (?: ^ | [.:,]\s | \band[ ] ) [\s*]*
      (?: which | test(?![ ](?:statistic|error|MSE|set))
        | (?:is|are|does|do|should|can|would)\b (?=(?:[^.?]|\.\d)*\?) ) \b
    """,
    re.I | re.X | re.M,
)

# Conclusions in words.
SENTENCE_END = re.compile(r"[.;!?][*\x03]*(?:\s|$)|\n")
INFERENCE = KeywordPattern(
    r"\b(?:so(?! that| far)|thus|hence|therefore|conclude|which means|indicat\w+|suggest\w+)\b"
)
DECISION_WORD = KeywordPattern(
    r"""\b (?: reject(?:s|ed)? | (?:in)?significant(?![ ](?:fig|digit)) | prefer(?:s|red)? | choose
        | select | keep | retain | classif(?:y|ied) | assign(?:ed)? | merged? | fused? | stationary
        | outlier | influential | high[- ]leverage
        | accept(?=[ *]+(?:the[ ](?:null|alt|hyp)|\x02?H)) ) \b
    | ^\W* (?:yes|no|true|false) \b
    """,
    flags=re.I | re.X,
)
# These conclude something only in an inference, in bold or in the first or the last sentence.
DIRECTION_WORD = KeywordPattern(
    r"""\b (?: best | better | worse | drop | (?:in|de)crease[sd]? | rises? | falls? | more | less
        | (?:posi|nega)tive(?:ly)? | (?:high|low|larg|small|strong|weak)(?:er|est) | greater
        | exceeds? | above | below | (?:over|under)(?:fit|disp)\w* ) \b
    """,
    flags=re.I | re.X,
)
CLAUSE_BOUNDARY = re.compile(r"[,:—]\s|\b(?:so|thus|hence|but|while|whereas|and)\b", re.I)
REASON = re.compile(r"\b(?:since|because|as)\b", re.I)
# The integer after one of these is a name.
_CANDIDATE_NOUNS = "model|split|cluster|centroid|class|tree|option|method|candidate|project|plan"
NUMBERED_NOUN = re.compile(
    rf"""\b (?: {_CANDIDATE_NOUNS} | variable | predictor | node | observation | point | component
        | step | case | group | fold | region | year | lag | part | exercise | figure | table
        ) s? $""",
    re.I | re.X,
)
LEVEL_SUFFIX = re.compile(
    r"(?<=%)[\x03*]* (?:(?:one|two)-\w+ )?(?:critical|confiden|prediction|CI\b|interval|quantile)",
    re.I,
)

# Final answers in prose.
# The words of the first group name the quantity: "So the weighted index is".
CLOSING_STATEMENT = re.compile(
    r"""[\s*]* (?: (?:so|thus|hence|therefore),?[ ] )? (?:the|its|their|our)[ ]
    ([^\n,;:=]{3,70}?) [ ](?:is|are|equals)[ ] (?:(?:about|approximately|therefore|thus)[ ])?
    [\s*\x02]* (?:\\?[$£€])?
    """,
    re.I | re.X,
)
# A number at the start of the back, with its working after it.
HEADLINE_PREFIX = re.compile(r"[*\x02]*(?:(?:About|≈|\\approx) ?)?[*\x02]*(?:\\?[$£€])?")
VALUE_END = re.compile(r"[\x03*]*(?: [a-z]+){0,2}[\x03*]*(?:\.(?!\d)|\n|$| [—–])")
VERIFICATION = re.compile(r"check|verif|confirm|indeed|\bnote\b|compar|equivalent|consistent", re.I)
AGGREGATES = frozendict(sum="sum", total="sum", add="sum", average="mean", mean="mean")
AGGREGATE = re.compile(
    rf"""[\x03*]* [,;.]? [ ] (?: which | (?:and[ ])?(?:they|these) | with(?:[ ]an?)?
                              | (?:(?:and|so)[ ])?(?:their|whose) )?  [ ]?
    (?P<word> {"|".join(AGGREGATES)} ) (?:m?ing|l?ing|s)?                    # , which sum to
    (?: (?:[ ]up)?[ ]to | [ ]is | [ ]of )? [ ] [\x02*]*
    """,
    re.I | re.X,
)
# A quick test for a list that `AGGREGATE` follows.
AGGREGATE_AFTER_NUMBER = re.compile(
    rf"(?:,|and)\s.{{0,30}}?\d[^\s\d]{{0,3}}(?ix:{AGGREGATE.pattern})[-−\\$£€.\d]"
)
LIST_SEPARATOR = re.compile(r"\x03?(?:,|,? and)(?:\s|\\[,; ])+\x02?")

# Comparisons, in text without math delimiters and emphasis.
_ORDER = r"""(?: (?P<greater> (?:greater|larger|higher|bigger|more)[ ]than | above | over )
    | (?P<less> (?:less|smaller|lower|fewer)[ ]than | below | under )
    | (?P<least> at[ ]least ) | (?P<most> at[ ]most ) )"""
COMPARISON_KEYWORDS = KeywordPattern(
    *(
        rf"{word} (?:(?:the|an?|our|its) [^\n\d]{{0,40}})?[*\x02]*[-−.\d\\]"
        for word in "than|exceeds?|above|below|over|under|at least|at most".split("|")
    )
)
COMPARISON = re.compile(
    rf"""\)? (?P<relative> ,?[ ](?:which|and[ ](?:this|it))
                        | \.[ ](?:This|That|It|(?:As|Since|Because)[ ](?:this|it)) )? [ ]
    (?: (?:is|are|was|falls|lies) (?P<not>[ ]not|n't)? [ ]
        (?: (?:much|well|far|just|slightly|clearly|still|also|comfortably)[ ] )? {_ORDER}
      | (?: (?P<does_not>does[ ]not|doesn't|fails[ ]to)[ ] | (?:far|clearly|also)[ ] )?
        exceeds? ) [ ]
    (?: (?:the|an?|our|its)[ ]
        (?: (?:[\w%.\\-]+[ ]){{0,3}} (?:value|threshold|cut-?off|level|limit|benchmark)
            (?:[ ]of|,)? [ ] \(? )? )?                                       # the critical value of
    """,
    re.X,
)
# A number after any other words may be part of a longer subject, such as "the square of 3".
SUBJECT_PREFIX = re.compile(
    r"""(?: ^ | \n | [,;:(.](?=\s) | \b(?:since|because|as|and|but|so|here|while)
        | \b(?:value|statistic|ratio|leverage|VIF|probability(?![ ]of))(?:[ ](?:of|is))?
          (?=[\s\x02*]*\d*\.\d) )
    [\s\x02*]*""",
    re.I | re.X,
)
CLAUSE_END = re.compile(
    r"""[\x03*]* (?: [,;:.)](?!\d) | \s*$ | \n | [ ][—–(]
    | [ ](?:so|and|we|but|then|which|hence|level|threshold|cut-?off|significance|in[ ]abs\w+)\b )
    """,
    re.X,
)
MAGNITUDE = re.compile(r"absolute|magnitude", re.I)
HYPOTHETICAL = re.compile(
    r"\b(?:if|when(?:ever)?|unless|whether|would|could|might|suppose|had|wrongly|mistake)\b", re.I
)

# Intervals.
INTERVAL_LINK = re.compile(
    r"""(?: [\s\x02\x03,.:;*] | \\(?:left|Rightarrow|to|implies) | [→⇒] | i\.e\. | \d\d\x03?\\?%
        | \b (?: so|or|thus|hence|giving|gives|which|that|this|is|the|an?|runs|about|approximately
               | confidence|prediction|interval|CI|PI|range|of ) \b ){1,60}
    (?: [\[(] | from[ ][\x02*]* | between[ ][\x02*]* )? [ ]*
    """,
    re.I | re.X,
)
INTERVAL_SEPARATOR = re.compile(r"[\x03*]*(?:,|;| to| and)(?:\s|\\[,; ])*[\x02*]*")

# Options that are ranges, in text in which each number is `#`.
RANGE_BOUND = re.compile(rf"""[ ,]* (?:(?:but|and)[ ])? {_ORDER} [ ]\#""", re.I | re.X)
END_OF_ASIDE = re.compile(r"\x03?[^()\n\x02]*\)")
CLOSED_RANGE = re.compile(r"(?:between|from) # (?:and|to) #|# to #", re.I)

# Decisions. The negations before a keyword reverse it.
TEST_KEYWORDS = KeywordPattern("reject", "significant", "retain", "accept", "evidence")
TEST_DECISION = KeywordPattern(
    r"""\b (?: reject (?: ed | s(?=[ ]the|[ ]\x02) )? \b (?![ ]the[ ]alt|[ ]\x02?H_?\{?[1aA])
        | (?<!most[ ]) (?<!least[ ]) (?<!practically[ ]) (?<!more[ ]) (?<!less[ ]) (?<!thing[ ])
          (?P<negated> in|non-? )? significant
          (?: \b (?![ ](?:fig|digit)) | ly[ ](?:differ|improve|better|greater|less|related) )
        | evidence (?=[ ](?:that|of|against)\b)
        | (?P<retained> (?:retain|accept)[ *]+(?:the[ ]null|\x02?H_?\{?[0₀]) ) )
    """,
    flags=re.I | re.X,
)
NEGATION = re.compile(
    r"\b(?:not|no|cannot|never|little|weak|neither|nor|fail\w*|unable|insufficient)\b|n['’]t", re.I
)
PURPOSE = re.compile(r"^\W*(?:in order )?to (?:be )?$|\b(?:needed|required|need\w*|must) ", re.I)
NEGATION_PREFIX = re.compile(
    r"(?:\b(?:not|no|cannot|never|fails? to)|n['’]t)[\s*]*(?:be[\s*]+)?$", re.I
)
CONTRAST = re.compile(r"\b(?:but|(?:al)?though|however|yet|while|whereas)\b", re.I)
YES_OR_NO = re.compile(r"[\s*]*(?P<word>(?P<yes>Yes)|No)\**[.,:;! ]\W*(?<![a-z] )", re.I)
CONTAINMENT_KEYWORDS = KeywordPattern("contain", "include", "exclude")
CONTAINMENT = KeywordPattern(
    r"""\b (?: interval | CI | [Ii]t | which ) [ *]+ (?P<not> does[ ]not[ ] | doesn't[ ] )?
    (?: contains? | includes? | (?P<excludes> excludes? ) ) [ *\x02]+
    (?P<value> zero | [01] ) \b (?!\.\d)
    """,
    flags=re.X,
)
RATIO = KeywordPattern(r"\bratio\b", "relative risk", "relativity", r"e\^", r"\bexp\b")
INTERVAL_LABEL = re.compile(r"\\pm|±|interval|\bCI\b")
# These are about a test, and do not carry it out.
TEST_DESIGN = KeywordPattern(r"\bpower\b", r"type[ ~](?:ii?|[12])\b", "bonferroni")
# In these tests a small statistic may be the significant one.
LOWER_TAIL_TEST = KeywordPattern(
    "durbin", "wilcoxon", "whitney", "sign test", "dickey", "lower[- ]", "left[- ]",
    r"alternative\b[^.?]*(?:less|smaller|below|<)",
)  # fmt: skip
TWO_SIDED = KeywordPattern("two[- ](?:side|tail)", r"\\neq?\b", "≠", r"\|[tz]\|", "absolute")
ONE_SIDED = KeywordPattern("one[- ](?:side|tail)", "upper", "lower", "right[- ]", "left[- ]")
BOUND_LABEL = re.compile(r"(?:[<>≤≥]|\\[lg]eq?|than|below|above|exceeds)\s*$")
P_VALUE_LABEL = re.compile(r"\bp\W*(?:text\W*)?val|Pr\(>|^p$|\bsig\.", re.I)
LEVEL_LABEL = re.compile(r"(?:alpha|α|(?:level|significance)(?: of| is)?|\bat)\W*$", re.I)
PARAMETER_NOUN = re.compile(r"[\x03*]* (?:degrees?|d\.?f\b|and \S+ (?:degrees|d\.?f\b))")
LEVEL_NOUN = re.compile(r"[\x03*]* (?:level|significance)")
CRITICAL_LABEL = re.compile(
    r"(?i:crit)|(?:\b[tzF]|chi|χ)(?:\^\{?2\}?|²)?(?:\^\{?\*|_\{[^}]*(?:\.\d|alpha|α)|_c\b)"
)
CRITICAL_NOUN = re.compile(
    r"[\x03*]*(?:,| \(|, which is) ?(?:the )?(?:\S+ )?critical value\W*(?![\w ]*\d)"
)
STATISTIC_LABEL = re.compile(
    r"(?<![\w\\])(?:[tzFTZ]|LRT?|\\chi|χ)(?![a-zA-Z'])(?![ ][a-z]{2,}[ ])|(?i:statistic)"
)
NOISE_LIMIT = re.compile(r"(?<![\d.])(?:1\.96|2) ?(?:/|\}\{) ?(?:\\sqrt|√)")
NORMAL_STATISTIC = re.compile(r"\b[zZ]\W*$")
# Findings that hold if a value is above its threshold, and one that holds if it is below.
FINDING_KEYWORDS = KeywordPattern(
    "leverage",
    "influential",
    "collinear",
    "overdisp",
    "stationary",
    "residual",
    "classif",
    "predicted class",
)
FINDING = KeywordPattern(
    r"""\b (?: high[- ]leverage | influential | overdispersed | outlier
        | (?:classif\w+|predict(?:ed[ ]class[ ]is)?) (?:[ ]\w+){0,2}? (?:[ ]as)? (?:[ ]class)?
          [ ][*\x02]* (?: 1 | yes | positive | (?P<zero> 0 | no | negative ) ) \b (?![.,]\d)
        | (?:severe|serious|problematic)[ ](?:multi)?collinearity
        | (?:multi)?collinearity[ ]is[ ] (?P<negated>not[ ])? (?:an?[ ])?
          (?:problem|concern|issue|severe|serious)
        | (?P<retained>non-?)? stationary )
    """,
    flags=re.I | re.X,
)
THRESHOLD_LABEL = re.compile(r"threshold|cut-?off|rule of thumb|limit|bound", re.I)

# Selections of the items that pass a threshold.
SELECTION_REQUEST = KeywordPattern(r"which\b[^.?\n]*(?:significan|high.leverage|qualify|flagged)")
QUALIFIED_SELECTION = KeywordPattern(
    "bonferroni", "one[- ](?:side|tail)", r"\bmost\b", r"\bleast\b", "statements", "backward"
)
SELECTED = re.compile(r"significan|high.leverage|qualif|flagged", re.I)
NOT_SELECTED = re.compile(
    r"\b(?:not|no|non|neither|except|unlike|insignificant|drop\w*|remov\w+)\b|n['’]t", re.I
)
ESTIMATE_LABEL = re.compile(r"^(?:estimate|coef)", re.I)
STANDARD_ERROR_LABEL = re.compile(r"^(?:s\.?e\b|st\w+\.? err)", re.I)
ITEM_NAME = re.compile(r"\b(?:r|rho)_\{?(\d+)\}?$|\b([A-Z]):$")

# Interpretations of a slope.
SLOPE_KEYWORDS = KeywordPattern("slope", "regress", "coefficient")
SLOPE_LABEL = re.compile(
    r"\b(?:slope|coefficient)(?: [\w ]+ is| is| of)?\W*$|(?:\bb|beta\}?|β)_\{?[1-9]"
)
CHANGE_BY = re.compile(
    r"""\b (?P<word> increase | rise | (?P<decrease> decrease | fall | drop | decline ) ) s? \**
    [ ] (?:of|by) [ ] (?:about[ ])? [*\x02]* (?:\\?[$£€])? (?=\d)""",
    re.X,
)
PREDICTOR_INCREASE = re.compile(r"\b(?:each|every|per|additional|extra|more|increas|unit)", re.I)
REVERSAL = re.compile(r"decreas|fall|drop|declin|reduc|fewer|less|lower|younger|revers", re.I)

# Choices. The best value of a criterion is the lowest, the highest or, with 0, neither.
CRITERIA = frozendict(
    (KeywordPattern(rf"(?<![a-zA-Z])(?:{pattern})(?![a-zA-Z])"), sign)
    for pattern, sign in (
        (r"train\w*[ -]\w+|standard error", 0),
        (r"(?:gain|reduction|decrease|drop)(?: in \w+(?: \w+)?)?|\\Delta\W*\w*", 1),
        (r"adj\w*\.? \W?R\W{0,2}[2²]|R\W{0,2}[2²]\W*_\W*(?:text\W*)?a\w*|R_\W*(?:text\W*)?a\w*", 1),
        ("accuracy", 1),
        ("AUC", 1),
        ("AICs?", -1),
        ("BICs?", -1),
        (r"C_?\{?p", -1),
        (r"(?:(?:test|validation|CV|LOOCV) )?(?:R?MSE|error)s?|CV|LOOCV", -1),
        ("RSS|SSE", -1),
        (r"gini(?: impurity)?|impurity", -1),
        ("entropy", -1),
        ("cost", -1),
        (r"distances?|d(?:\^2)?(?=[(_])", -1),
    )
)
ANY_CRITERION = KeywordPattern(
    *r"gain reduction decrease adj accuracy auc aic bic c_ cp\b mse error cv rss sse gini".split(),
    *r"impurity entropy cost distance \bd[_(^]".split(),
)
CHOICE_KEYWORDS = KeywordPattern(
    *"prefer choose chose select pick best better assign wins favo lowe smalle highe large".split(),
    *("goes to", "belongs to", "close(?:r|st) to", "neare(?:r|st) to", "joins"),
    *(r"\buses? \**(?:model|split)", "merge", "fuse", r"model \w\**[.,]", r"split \w\**[.,]"),
)
CHOICE = re.compile(
    r"""\b (?: (?:prefer|choose|select|pick|favou?r)s? | (?:so|we|tree|should)[ ]uses? | merge
             | fuse | assign\w*[^.,;\n]{0,25}?[ ]to
             | (?: (?:goes|belongs|(?:close|neare)(?:r|st))[ ]to | joins ) (?=[ *]+(?:clus|centr))
             | (?:best|preferred)[ ]\w+[ ]is ) [ ]
      (?P<after> (?:[^.,;:\n]|\.\d){1,40}? )                                 # choose Model B
      (?= [,;:\n] | \.(?!\d) | $ | [ ][(—]
        | [ ](?:over|rather|instead|because|since|with|as|by|to|for)\b )
    | (?P<before> (?:[^.,;:\n]|\.\d){1,40}? ) [ ]                            # Model B is preferred
      (?: (?:is|should[ ]be)[ ] (?:therefore[ ]|the[ ])? \**
          (?:preferred|chosen|selected|best|better)
        | wins | (?:are[ ])?(?:merge|fuse)d?
        | (?:has|gives)[ ](?:the|a)[ ] \**
          (?: (?P<low>lowe|smalle) | (?P<high>highe|large) ) (?:r|st) ) \b
    """,
    re.I | re.X,
)
# Each step of these chooses among other candidates.
REPEATED_CHOICE = re.compile(r"\b(assign|merg|fus).*\b\1", re.I | re.S)
# A reply that is only a candidate's name: at the start, or in bold at the end of a clause.
REPLY = re.compile(
    r"""(?: ^\** | (?<=[ ])\*\* ) (?P<name> (?:[^.,;:*\n=]|\.\d){1,25} )
    (?: \.\*\* | \**\.(?!\d) | \**(?=,?[ ](?:because|since)) | \**$ )""",
    re.X,
)
BEST_REQUEST = re.compile(r"\b(?:prefer|best|better|cho[os]|select)", re.I)
EXTREME_LABEL = KeywordPattern(r"\b(?:(?P<low>lowest|smallest|minimum)|highest|largest|maximum) ")
ORDINALS = "first second third fourth fifth sixth".split()
# The choice is not simply the best value.
QUALIFIED_CHOICE = KeywordPattern(
    r"one[- ](?:standard|se\b)", r"1[- ]?se\b", "parsim", "simpl(?:er|est|icity)", "critical",
    "p-value", "significan", "reject", "interpretab", "linkage", "already", "remaining",
    r"\bnext\b", r"\bafter\b", "though", "although", "despite",
)  # fmt: skip
CANDIDATE = re.compile(
    rf"""\b (?i:{_CANDIDATE_NOUNS}|degree|order|depth|size)[ ] [\x02*]* (?: [A-Z]_\{{? )?
        (?P<name> [A-Z] | [IV]+ | \d+ ) \b
    | \b (?i:distance)[ ](?:to|from)[ ] \x02? (?P<center> [A-Z] ) \b
    | \b (?i:the)[ ] (?P<adjective> [\w-]+ ) [ ]model\b
    | \b (?:[kKMd]|lambda|alpha) [ ]?=[ ]? (?P<setting> \d+(?:\.\d+)? )
    | (?: ^[-* ]* (?i:(?:to|for|from)[ ])? | (?<=\.[ ])(?=\x02) )
      \x02? (?P<heading> [A-Za-z]\w* ) \x03? \**:
    """,
    re.X | re.M,
)

# Columns.
CUMULATIVE = re.compile(r"(?:cumulative|cum\.|running total)(?: of)? ?([\w ]*)", re.I)

# Operands.
# After one of these, a number is a bound or belongs to another case.
REFERENCE_PREFIX = re.compile(
    r"""\b (?: than | below | above | under | over | within | least | most | exceeds? | versus | vs
        | compared | if | not | other | but | while | whereas ) \b | [<>≤≥(]""",
    re.I | re.X,
)
# A result for any other row or column may use this one.
SHARED_ENTRY = re.compile(r"intercept|constant|total|baseline|reference", re.I)
EXTERNAL_DATA = KeywordPattern(
    "table(?! below|:)", "previous", "above", r"\bsame\b", "exercise", r"part \(", "figure", "graph"
)
UNIT_CONVERSION = KeywordPattern(
    *"day week month year annu hour minute second dozen degree".split()
)
CONFIDENCE_LEVEL = re.compile(
    r"(?<![\d.])(?:(80|9[0589])\x03?\\?%\x03?\** (?:\w+ )?(?:confid|predic|forecast|CI\b|interval)"
    r"|(10|[15])\x03?\\?%\x03? (?:level|significance)|(?<=at )(10|[15])%"
    r"|(?:alpha|α) ?= ?0?\.(10|0[15])\b)"
)
OTHER_QUANTILE = KeywordPattern(
    "power", "type (?:ii|2)", "bonferroni", r"\bt_", "percentile", "bound"
)
MEASURE_PREFIX = re.compile(
    r"""(?: mean|average|deviation|variance|error|coefficient|slope|intercept|squares|deviance
        | likelihood|SS\w?|AIC|BIC|sigma|mu|\bs ) (?:\W|\bof\b|\bis\b)* $""",
    re.I | re.X,
)
