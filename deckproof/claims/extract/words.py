r"""The English vocabulary of the checker, except for unit names.

In the patterns, `\x02` and `\x03` are the delimiters `MATH_START` and `MATH_END`.
"""

import re

from deckproof.claims.extract.keywords import KeywordPattern

SCALES = frozendict(
    dozen=12, hundred=100, thousand=10**3, million=10**6, billion=10**9, trillion=10**12
)
# Scale suffixes that apply after any number: 300k.
SHORT_SCALES = {"k": 10**3, "mn": 10**6, "mio": 10**6, "bn": 10**9, "tn": 10**12}
# These are also units and variables, so they apply only next to a currency: £30m.
MONEY_SCALES = {"K": 10**3, "m": 10**6, "M": 10**6, "mm": 10**6, "MM": 10**6}
MONEY_SCALES |= {"b": 10**9, "B": 10**9, "T": 10**12}
# On a card with none of these, the M of `12M` is a million and not a molarity.
CHEMISTRY = KeywordPattern(*r"\bmol concentrat litre liter \bml\b \bph\b acid dilut solub".split())
SCALE = "|".join(SCALES)
PERCENT = r"per ?cent"
PERCENTAGE_POINTS = re.compile(
    rf"(?:{PERCENT}(?:age)?(?: points?)?|pp|(basis points?|bps?|pips?))\b", re.I
)

EQUALS = "equals"
OPERATORS = {"plus": "+", "minus": "-", "divided by": "÷"}
OPERATORS |= dict.fromkeys(("times", "x", "X", "multiplied by"), "×")
OF = "of"
CURRENCY_CODES = frozenset("Rs JPY CNY USD EUR GBP CAD AUD CHF INR US".split())
APPROXIMATION_WORDS = frozenset("about approx approximately around roughly nearly ca".split())
# Words that end an expression and are never part of a unit.
STOP_WORDS = frozenset(
    "after also and are as at be because before but by can for from get gets gives had has have he"
    " hence if in into is it means on or out over she since so than that the then therefore they"
    " thus to was we were when where which while will with would you i.e e.g".split()
)

_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
CARDINALS = {word: value for value, word in enumerate(_ONES.split())}
CARDINALS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
OTHER_NUMBERS: dict[str, float] = {word: n for n, word in enumerate(_ORDINALS.split(), 1)}
OTHER_NUMBERS |= {"none": 0, "single": 1, "both": 2, "twice": 2, "half": 0.5}
NUMBERS = CARDINALS | OTHER_NUMBERS | SCALES | {"double": 2, "triple": 3, "quarter": 0.25}
MINUS = ("minus", "negative")
DENOMINATORS = {word: n for n, word in enumerate(_ORDINALS.split(), 1) if n > 2}
DENOMINATORS |= {"half": 2, "halve": 2, "quarter": 4, "hundredth": 100, "thousandth": 1000}
MULTIPLIERS = {"doubl": 2, "twice": 2, "tripl": 3, "quadrupl": 4, "hal": 0.5}
MULTIPLIER = re.compile(rf"\b({'|'.join(MULTIPLIERS)})", re.I)
CHANGED_BY = re.compile(
    r"\b(?:drop|add|remov|omit|delet|exclud|los[et]|gain)\w* (an?|another|one|two|three)\b", re.I
)

# Givens.
PARTIAL_LIST = re.compile(
    r"""\b (?: (first|top|largest|leading) | last|smallest|remaining|other|some|include\w* ) \b
    (?: [ ][\w\x02\x03]+ ){0,4} [ ](?:eigen|singular) [^.\n]{0,60} $   # the top three eigenvalues
    """,
    re.I | re.X,
)
LIST_INTRODUCER = r"(?: are| of|:)?"
AND = "and"
CONDITION = re.compile(r"[\x03,\s]*(?:\\q?quad\s*)?(?:\\text\{\s*)?(?:for|if|when)\b")

# Keywords that select a convention, unless the card also has those of a competing one.
_TRIGONOMETRIC_NAMES = "sin cos tan arcsin arccos arctan asin acos atan".split()
NATURAL_LOG = KeywordPattern("natural log", r"\bnats\b", r"base[- ]\x02?e\b")
COMMON_LOG = KeywordPattern(
    r"(?i:common log|base[- ]\x02?(?:10|ten)\b|decibel)|\bp(?:H|OH|K_?[ab])\b", flags=0
)
BINARY_LOG = KeywordPattern(
    r"binary log(?:s?\b|arithm)", r"base[- ]\x02?(?:2|two)\b", r"\bin bits\b"
)
TRIGONOMETRY = KeywordPattern(*(rf"(?<![a-z]){name}(?![a-wyz])" for name in _TRIGONOMETRIC_NAMES))
RADIAN_HINT = KeywordPattern("radian", r"\bpi\b", "π")
DEGREE_HINT = re.compile(
    r"degree(?!s? (?:of|[CFcf]))|(?:°|\\circ\b)(?!\W*(?:text|mathrm)?\W*[CF]\b)", re.I
)
RADIAN_MODE = KeywordPattern(r"\bin radians", "radian mode")
DEGREE_MODE = KeywordPattern(r"\bin degrees", "degree mode")
POPULATION = KeywordPattern(r"population (?:variance|standard dev|s\.?d\b)")
SAMPLE = KeywordPattern(r"\bsample", "unbiased", "estimat")

# Notation that is recognized only if the card names its subject.
NORMAL_CDF = re.compile(r"normal|black|d_\{?[12]|d[₁₂]", re.I)
CREDIBILITY = KeywordPattern("credibil")
INTRODUCES_Z = re.compile(
    r"\b[Zz]\x03? (?:is|be|denotes?|has|counts|follows)\b"
    r"(?! (?:below|above|under|over|less|more|greater|smaller|larger|between|within|at)\b)"
)
STANDARD_NORMAL = KeywordPattern("normal", "gauss", "z-?score", "standardi", r"\\phi", "φ")
APPROXIMATION_METHOD = re.compile(
    r"approximat|continuity|central limit|\bCLT\b|chebys|markov|\bbound|simulat|empirical|68-95",
    re.I,
)
DISTRIBUTIONS = {
    "norm": "n normal norm",
    "binom": "b bin binom binomial",
    "bernoulli": "bern bernoulli ber",
    "pois": "po poi pois poisson",
    "exp": "exp expo exponential",
    "gamma": "gamma gam γ",
    "beta": "beta",
    "unif": "u unif uniform",
    "geom": "geo geom geometric",
    "nbinom": "nb negbin nbin negbinom negativebinomial",
    "hyper": "hyp hyper hypergeom hypergeometric",
    "lnorm": "ln logn lognormal",
    "t": "t",
    "chisq": "χ^2 χ²",
    "f": "f",
}
DISCRETE = re.compile(r"discrete|integer|\bdie\b|\bdice\b", re.I)
INTEREST = KeywordPattern(
    *r"interest annuit discount accumulat perpetuit \bloan \bbond".split(),
    "present value",
    r"effective(?: [\w-]+){0,2} (?:rate|yield)",
    r"annu(?:al|m) effective",
    r"effective(?<=% effective)",
    r"effective(?<=%\x03 effective)",
)
NON_ANNUAL_PERIOD = KeywordPattern(
    *"nominal convertible compounded month quarter semi half-year week simple inflat".split(),
    r"\breal\b",
)
NON_EFFECTIVE_RATE = KeywordPattern("force", "discount")
DISCOUNT = KeywordPattern("discount")
INTEREST_RATE = re.compile(r"interest|effective|yield", re.I)
SUMMARY_STATISTIC = KeywordPattern(
    *r"\bdata \bsample \bobserv \bmean \bvariance \bdeviation \bscores \bvalues".split()
)
CHANGES_DATA = re.compile(
    r"\b(?:drop|add|remov|omit|delet|exclud|outlier|each\b|every|new\b|correct|weight(?:ed|s)|without"
    r"|doubl|tripl|halv|trimm|convert|(?:mean|deviation) in )",
    re.I,
)
CHANGES_PARAMETER = re.compile(r"\bper \w|\bpower\b|type (?:II|2)|\bactually|\binstead", re.I)
NAMED_PARAMETER = re.compile(
    r"""(?P<before>[\d.]+) \x03? [ ]is[ ]the[ ] (?P<name> variance|standard[ ]deviation|rate|mean )
    | (?P<first> variance|standard[ ]deviation|rate|mean ) [ ](?:of[ ]|is[ ])? \x02?
      (?P<after>[\d.]*\d)
    """,
    re.X,
)
DISTRIBUTION_PARAMETER_SYMBOLS = {
    "variance": "σ^2",
    "standard deviation": "σ",
    "rate": "λ",
    "mean": "θ",
}
UPPER_TAIL = re.compile(r"\b(?:upper|right)[- ](?:tail|critical|\x02?[\d.\\])", re.I)
LOWER_TAIL = re.compile(r"\b(?:lower|left)[- ](?:tail|critical|\x02?[\d.\\])", re.I)
ONE_TAIL = re.compile(r"\bone[- ](?:tail|side)", re.I)
TWO_TAILS = re.compile(r"\b(?:two[- ](?:tail|side)|confidence|CI\b)", re.I)
ESTIMATION_METHOD = KeywordPattern(
    "estimat", "approximat", "riemann", "trapez", "simpson", "midpoint", "partial sum"
)
STATED_STATISTIC = re.compile(
    r"""\b (?P<sample> sample[ ] )?
    (?P<word> mean | standard[ ]deviation | variance | sample(?:[ ]size)? )
    (?: [ ](?:of|is|=) | : )? [ ] \x02? (?:\\?\$)?                        # a mean of 40
    (?P<number> -?\d[\d,]*(?:\.\d+)? )
    (?! \x03?[ ]?(?:\\?%|per[ ]?cent|[-/^*+×]|(?:thous|[mb]illion)) | [\d\\{] | [a-z] )
    """,
    re.I | re.X,
)
STATISTIC_KEYWORDS = KeywordPattern("mean", "deviation", "variance", "sample")
STATISTIC_SYMBOLS = {
    "mean": ("μ", "\\barx"),
    "standard deviation": ("σ", "s"),
    "variance": ("σ", "s"),
}
DOMAIN_INTRODUCER = re.compile(
    r"[\x03,\s]*(?:\\q?quad\s*|\\[,; ]\s*)*(?:\\text\{\s*)?(?:for|if|when|on)?[\s}]*\x02?"
)

# Tables.
TOTAL = re.compile(r"(?:grand |sub-? ?)?totals?\b|sums?$|\\sum$|[Σ∑]$", re.I)

SUMMARY_ROW = re.compile(
    r"(?:(?:grand |sub-? ?)?totals?|sum|mean|average|summe|gesamt)(?: ?\(.*\))?:?", re.I
)
INDEX_HEADING = re.compile(r"line|row|no\.?|#|id|code|year|age|date|rank|page|item", re.I)
LABEL_COLUMN = re.compile(r"name|id|label|country|region|state|city|item|product|group", re.I)

# Algebra and calculus.
ASSERTS_IDENTITY = re.compile(
    r"""(?: ^ | [.:\n] ) [\s*]* (?: expand | factor(?:i[sz]e)? | simplify | multiply[ ]out
        | complete[ ]the[ ]square | rationali[sz]e | differentiate | integrate ) \b
    | \b(?:identity|expansion[ ]of|partial[ ]fractions?)\b
    """,
    re.I | re.X,
)
CONDITIONAL_CONTEXT = re.compile(
    r"\b(?:solve|roots?|zeros?|when|if|given|where|suppose|such that|so that|for (?:what|which)"
    r"|mistake|wrong|error|true|false|boolean|mod|modulo"
    r"|(?:first|leading|\w+-order) (?:\w+ )?terms)\b",
    re.I,
)
NON_SCALAR = KeywordPattern(
    *r"matri(?:x|ces) vector commut boolean \\vec \\mathbf \\boldsymbol".split()
)
UNIVERSAL = KeywordPattern(r"\bfor (?:all|every|any)\b", r"\ball real", r"\\forall")
POSITIVE = KeywordPattern("positive", "non-?negative")
TASK = re.compile(
    r"""[\s*]* (?: (?:find|compute|calculate|give|what(?:[ ]is|'s))[ ] )? (?:the[ ]|an?[ ])?
    (?: (?: (?P<second>second[ ])? (?P<derivative>derivative)[ ]of
          | (?P<differentiate>differentiate)
          | (?P<integrate> (?:antiderivative|(?:indefinite[ ])?integral)[ ]of | integrate )
          | (?P<rewrite> evaluate | expand | factor(?:i[sz]e)? | simplify | multiply(?:[ ]out)?
                       | complete[ ]the[ ]square )
        ) \b )?
    (?: [\s:*]+ (?: the | following | and | simplify | fully | completely | expression | function
                  | value | of | limit | (?:in)?definite | improper | double
                  | integral | sum | series ) \b )*
    [\s:*]*
    """,
    re.I | re.X,
)
TASK_SUFFIX = re.compile(
    r"""(?: [ ](?:with[ ]respect[ ]to|w\.?r\.?t\.?)[ ]\x02?(?P<variable>\\?\w+)\x03?
        | [ ](?:fully|completely) )?
    [\s*.?]* $
    """,
    re.X,
)
SOLVE = re.compile(
    r"\bsolve\b|\b(?:roots?|solutions?) (?:of|to)\b"
    r"|\bfind \S+(?: and \S+)? (?:if|when|such that|given)\b",
    re.I,
)
SYMBOL_PROMPT = re.compile(r", (?:what is|find) \x02?\w\x03?[.?]$")
SIGNS = {"positive": 1, "negative": -1}
SIGN_CONDITION = re.compile(r"(?:(?<= is )|(?<= the )(?=\w+ (?:root|solution)))(positive|negative)")
TASK_CONDITION = re.compile(r",? (?:for|when|where|if) ")
# A formula that stands alone: the whole back, or its first line.
STANDALONE_FORMULA = re.compile(
    r"[\s*]*(?P<answer>\x02[^\x03]*\x03|[^\x02\n]+?)[*.]*(?P<rest>\s*$| *\n|, (?:by|using) )"
)
DRILL = re.compile(
    r"""(?: (?P<context> .*[.,?\n][ ]* )?
            (?: what(?:[ ]is|'s) | find | give
              | (?P<command> calculate | compute | evaluate | work[ ]out | simplify ) ) :? [ ] )?
    (?P<expression> [^?\n]+? ) (?P<equals> =[\s?]*\x03? )?
    (?: ,?[ ] (?:when|for|at|if) [ ] \x02?\\?\w+[ ]?= [^?\n]+ )? [\s?.]*
    """,
    re.I | re.S | re.X,
)
# The text between an equation and the next step or the solution.
IMPLICATION = re.compile(
    r"""(?: [\s\x02\x03,.:;&*⇒→⟹∴] | => | -> | \\[,;\\\ ] | \\text\{ | \}
          | \\(?:implies|[Rr]ightarrow|Longrightarrow|iff|therefore|q?quad)
          | \\(?:boxed\{|(?:begin|end)\{\w+\*?\})
          | \b(?:so|thus|hence|therefore|then|which|this|giv(?:es|ing)|yields?)\b
          | \b(?:we|get|find|solving|to|the|final)\b
        )*""",
    re.I | re.X,
)
ROOT_SEPARATOR = re.compile(r"(?:[\s\x02\x03,*}]|\\text\{|\\q?quad|\\[,; ]|\bor\b|\band\b)*")
TENTATIVE_ROOT = re.compile(
    r"extraneous|reject|discard|spurious|invalid|\bguess|\btry|\btrial|newton|iterat|interpolat|bisect"
    r"|\b[p]?mod\b|equiv|round(?:ed|ing)? (?:up|down)|not (?:a )?(?:valid|solution)|mistake|wrong",
    re.I,
)

# Final answers.
ANSWER_MARKER = re.compile(
    r"""(?: \b answer \** (?: [ ]is:? | [ ]?[:=] ) | ^[ ]*\#\#\#\# | \b ans\.?: ) [\s*]*
        (?: (?:about|approximately|option|choice)[ ] [\s*]* )?""",
    re.I | re.X | re.M,
)
ANSWER_KEYWORDS = KeywordPattern(r"\bans", "####")
ANSWER_LINE = re.compile(r"(?:answer\**[:=]|####)[\s*\x02]*(?:\\boxed\{)?(?:\\?[$£€])?$", re.I)
BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
CONCLUSION = re.compile(r"(?:^|\n|\. )[\s*]*(?:so|thus|hence|therefore)\b[^\n=]*$", re.I)
NEAREST = re.compile(r"closest|nearest|approximately", re.I)
NEGATED_QUESTION = re.compile(r"\b(?:not|except|false|incorrect|least|most)\b", re.I)

# Wording that suppresses an error.
NEGATION_PREFIX = re.compile(
    r"""(?: \b would[ ](?:imply|mean)(?:[ ]that)? | \b whether
          | \b not(?:[ ]true[ ]that|[ ]the[ ]case[ ]that)?
          | (?: ^ | [.:\n(*] | \b(?:common|typical|frequent|classic|usual|a|the|her|his|their) )
            [\s*]* (?:mistakes?|error|wrong|incorrect|trap|pitfall|misconception)   # A trap:
            (?:[ ]is(?:[ ]to[ ]\w+)?|[*]*:)
          | \b(?:wrongly|incorrectly|mistakenly)(?:[ ]\w+){1,2} | [✗❌]
        ) [\s\x02*]* $
    """,
    re.I | re.X,
)
ASIDE = re.compile(r"\W*(?:where|with|since)\b", re.I)
REPORTED_SPEECH = re.compile(
    r"\b(?:(?:pupil|student|learner) (?:writes|wrote|says|said)|claim(?:s|ed)|thinks)"
    r" (?:that )?[\s\x02*]*$",
    re.I,
)
HYPOTHESIS_PREFIX = re.compile(
    r"""\b (?: if|suppose|assume|solv(?:e|ing)|set(?:ting)?|for[ ]which|such[ ]that|unless|when
             | requires?|needs?|(?:must|should|would)[ ](?:satisfy|have|give) )
    (?:[ ]that)? [\s\x02*]* $
    """,
    re.I | re.X,
)
NEGATION_SUFFIX = re.compile(
    r"""[\x03*\s]* (?: [,;:.—–(-] | \\quad | \\text\{ | \\Rightarrow | [\x03*\s] )*
        (?: (?:which|this|that|it|but[ ]\w+|and[ ]\w+)[ ](?:\w+[ ])?? )?              # , which
        (?: (?:(?:is|are|was|gives|leads[ ]to)[ ])? (?:(?:also|clearly|obviously|simply|an?)[ ])?
            (?: false | wrong | untrue | impossible | incorrect | absurd | contradiction | invalid
              | not[ ](?:true|possible|valid|correct|right|a[ ]solution) | no[ ]solutions? )
          | fails | contradicts[ ]\w+
          | (?:does[ ]?n[o']t|cannot|can't)[ ](?:hold|work|be[ ]true|satisfy[ ]\w+) )
        (?! [ -] (?!(?:since|because|as|so|and|but|for|in|here|too|when|unless|with)\b) [a-z] )
    | [\s\x03]* [?✗❌]
    """,
    re.I | re.X,
)
# Words that apply a formula to the next number x, as in "half of 10 + 2".
PREFIX_OPERATIONS = {
    "half": "x / 2",
    "third": "x / 3",
    "quarter": "x / 4",
    "fourth": "x / 4",
    "fifth": "x / 5",
    "twice": "2 x",
    "double": "2 x",
    "triple": "3 x",
    "negative": "-x",
    "root": "sqrt(abs(x))",
    "square": "x^2",
    "cube": "x^3",
    "average": "x / 2",
    "mean": "x / 2",
    "log": "lg(abs(x))",
}
PREFIX_OPERATION = re.compile(rf"\b({'|'.join(PREFIX_OPERATIONS)})s?(?: of)?(?: the)?[\s$]*$", re.I)
# The left operand is in the preceding prose: "the price times", "40 stamps at", "3 more than".
PROSE_OPERATOR_PREFIX = re.compile(
    r"""(?: (?<!of[ ]) \b(?:times|plus|minus|(?:divided|multiplied)[ ]by) | (?:percent|%)[ ]of
          | \d\S*(?:[ ]\w+){0,3}[ ](?:at|@|(?:more|less|fewer)[ ]than) | \d[ ]+(?:and|over)
        ) (?:[ ]the)? [\s$£€]* $
    """,
    re.I | re.X,
)
# A number after one of these is a label for a time, a location or a case.
LABEL_PREPOSITIONS = frozenset("for in at on by from to after before over".split())
# That amounts are in a scale: ($000s), £m, "in millions".
SCALE_DECLARATION = KeywordPattern(
    r"(?<![\d,.{}])000(?:s|['’]s)?(?![\d,])",
    *(rf"{sign}(?:k|mm?|mn|bn?)\b" for sign in (r"\$", "£", "€")),
    r"\(k\b",
    *"thousands millions billions".split(),
)
SCALE_SUFFIX = re.compile(r"(?<=\d) ?(?:[kK]|MM?|mm?|mn|B|bn)\b|thousand|million|billion")
# By the first letter of a match of either pattern.
SCALES_BY_INITIAL = {"0": 10**3, "k": 10**3, "t": 10**3, "m": 10**6, "b": 10**9}
SCALE_DRAWING = re.compile(r"\b(?:scale|map|model|blueprint|drawing|diagram|represent)", re.I)
CLOCK_TIME = re.compile(r"(?<![\d.,])0\d[0-5]\d(?![.,]?\d)|\d ?(?:[ap]\.?m\b|o'clock)")
TIME_OF_DAY = KeywordPattern(
    "clock",
    "what time",
    "time is it",
    *(rf"(?<!\D){half}\.?m\b" for half in ("a", "p", " a", " p")),
)
# The remainder follows a truncated quotient: "3 remainder 2", "2 hours and 30 minutes".
REMAINDER_SUFFIX = re.compile(r"[^.\n=]{0,30}?(?:remainder|left over|\d|a half)", re.I)
POWER_SUFFIX = re.compile(r"\x03? ?(?:squared|cubed)")
RATIO = re.compile(r"\x03? ?(?:\\text\{ ?)?(?:out of|in|to|per)(?: every)? \x02?(\d[\d,]{0,12})")
NEGATIVE_AMOUNT_SUFFIX = re.compile(
    r"""[\x03*\ ]* (?:\\[,\ ])? (?:\\text\{[ ]?)? \(? (?:net[ ]|in[ ])?     # $2,000 (loss)
    (?: absolute|loss|decrease|decline|drop|deficit|outflow|adverse|(?:un)?favou?rable|[UFA]\b )
    """,
    re.X,
)
LAST_DIGIT = KeywordPattern("last digit", "final digit", "ones digit", r"unit\S{0,2} digit")
MODULUS = re.compile(r"(?:\\[pb]?mod|\bmod(?:ulo)?\b|Z\}?_)[\s\x02{}\\,;]*(\d{1,9}(?!\.?\d))?")
BASE = KeywordPattern(
    r"\b(?<!log )base[- ]\x02?(\d)\b|\b(binary|octal)\b(?! (?:class|var|tree|search|out|resp))"
)
BASES = {"binary": 2, "octal": 8}

# Restatements.
FILLER = r"(?:[\x02\x03*\s]|\\[,;\ ]|\\quad)*"
RESTATEMENT_SEPARATOR = re.compile(
    rf"""{FILLER} (?: (?P<bracket>\() | ,?[ ]?(?:or|i\.e\.|that[ ]is|which[ ]is),? ) {FILLER}
    (?: (?:or|i\.e\.,?|about|roughly|approximately|≈|\\approx|=) {FILLER} )*       # , or about
    """,
    re.X,
)
RUNNING_TOTAL = re.compile(
    rf"{FILLER}[,;(→|]?{FILLER}(?:cum\.?|cumulative(?:ly)?|running total):?{FILLER}", re.I
)
CONCLUSION_PREFIX = re.compile(
    r"""\b (?: so|thus|hence|therefore|i\.e\.|that[ ]is|which[ ]is|or|means?|answer|about
             | approximately|exactly|is|are|explains? ) \b [^.\n]* $        # so PC1 explains
    """,
    re.I | re.X,
)
CONCLUSION_LINE = re.compile(r"\n[\s*]*(?:so|thus|hence|therefore|answer)\b[^\n]*$", re.I)
COMPARISON_PREFIX = re.compile(
    r"""\b (?: than|below|above|under|over|within|least|most|exceeds?|versus|vs|compared|between|if
             | not|other|another|remaining|rest|only|from|at|by|with|while|but|whereas|e\.g|say|an?
             | their ) \b [^.\n,]{0,25} $                                   # below the
    """,
    re.I | re.X,
)
QUALIFIER_SUFFIX = re.compile(
    r"""[\x03*\s]* (?: [-–] | to\b | \\?[<>=] | (?:\w+[ ])?
        (?: level|significan|confiden|interval|CI\b|threshold|target|rule|cut|quantile|percentile
          | higher|lower|more|less|larger|smaller ) )                       # 5% significance level
    """,
    re.X,
)
