"""English word lists for classifying edits. In other languages, every word is significant."""

from itertools import permutations

# Stop words: adding, removing or replacing one does not change what a question asks.
FILLER_WORDS = frozenset(
    """
    a about actually all along already also always although among amongst an another any are around
    as at basically be because been being besides briefly but by can certain clearly could did do
    does done during each either essentially even every exactly following for further generally had
    has have having hence here however in indeed instead into is it its itself just kind mainly may
    merely might mostly much must namely normally of often on only other otherwise own particular
    per please precisely quite rather really regardless roughly s shall should simply since so some
    sort such than that the their them then there thereby therefore these they this those though
    through thus to together too typically upon usually very via was way well were what whatever
    whereas whether which while whilst will within would you your
    """.split()
)

# Each line is a set of synonyms.
_SYNONYMS = """
    explain describe state give name define say tell list identify summarise summarize outline
    find compute calculate determine evaluate work out obtain get
    use uses used using employ employs apply applies applied utilise utilize
    show shows shown display displays indicate indicates reveal reveals tells gives provides
    large big great high
    larger bigger greater higher
    largest biggest greatest highest
    small little low tiny
    smaller lower
    smallest lowest
    mean means imply implies
    need needs needed require requires required
    carry carried run perform performed conduct conducted out
    make makes made create creates produce produces form forms
    keep keeps kept retain retains retained hold holds
    begin begins start starts
    choose chooses chosen pick picks picked select selects selected
    happen happens occur occurs
    main chief principal primary key major
    purpose goal aim point role
    allow allows let lets permit permits enable enables
    called known named termed
    quickly rapidly fast
    increase increases rise rises grow grows
    decrease decreases fall falls drop drops shrink shrinks
    """
# Maps each word to the first word of its line.
CANONICAL_SYNONYMS = {
    word: line.split()[0] for line in _SYNONYMS.splitlines() for word in line.split()
}
_ANTONYMS = """
    large:small larger:smaller largest:smallest increase:decrease up:down towards:away toward:away
    begin:stop start:stop buy:sell
    """
ANTONYM_PAIRS = frozenset(
    pair for words in _ANTONYMS.split() for pair in permutations(words.split(":"))
)

# Words that occur in every subject, and so do not identify the topic of a card.
GENERIC_WORDS = frozenset(
    """
    able account affect amount appear ask base become behind bring case cause change check come
    compare concept consider contain depend differ difference due effect equal example expect fact
    fashion go goes good help idea important include influence involve kind know lead like likely
    look made matter meaning meant method move occur offer order part people person place point
    possible present problem process provide put question reason refer relate represent result said
    see seem sense situation something stand suggest suppose take term thing think turn type
    understand value want word write written how why when
    """.split()
)
NEGATIONS = frozenset("no not never none nor neither cannot t without except non un".split())

QUESTION_WORDS = frozenset("who whom whose when where why how".split())

# Adding, removing or replacing one of these changes what a question asks.
CONTRAST_WORDS = (QUESTION_WORDS | NEGATIONS).union(
    """
    yes true false
    zero one two three four five six seven eight nine ten eleven twelve twenty hundred
    thousand million half twice double first second third fourth fifth sixth last next previous
    before after above below over under left right upper top bottom inner outer inside outside
    north south east west more less fewer most least max min maximum minimum maximise minimise
    maximize minimize maximises minimises maximizes minimizes positive negative positively
    negatively plus minus odd same different best worst advantage disadvantage advantages
    disadvantages input output row rows column columns singular plural past present future
    """.split()
)

# Answers that many unrelated questions share.
GENERIC_ANSWERS = frozenset("yes no true false none both neither always never".split())
