"""Function words: they make poor keywords and poor endings."""

from keygist.text.words import MARK, Word

# A line that stops on one of these is unfinished.
DANGLING = frozenset(
    """
    a an the and or but nor of to for with from by at as into onto than that which whose because
    although though while if whether its their his our your my is are was were be been being has
    have had will would could should amid despite during between among including via per in very
    的 和 与 及 或 在 把 被 对 向 从 将 为 于 因 而 但 并 且 以 是 让 给 据 由 已 也 都 就 还 称
    以及 或者 因为 但是 对于 关于 由于 如果 虽然 并且 而且 通过 根据
    """.split()
)

STOPWORDS = DANGLING | frozenset(
    """
    's i me we us you he him she her it they them this these those who whom what when where why how
    there here am do does did done having can may might must shall not no so too also just only
    even still yet then now on off out up down over under about above below after before since
    until through against across around within without upon again once all any both each either
    few more most much many other others some such own same another every one ones itself himself
    herself themselves said says say according however therefore thus don't doesn't didn't won't
    can't isn't aren't wasn't i'm we're they're you're i've we've
    了 着 过 地 得 之 等 很 更 最 不 没 没有 有 这 那 该 其 此 各 每 我 你 他 她 它 我们 你们 他们
    她们 它们 自己 这个 那个 这些 那些 这样 这种 一个 一些 一种 什么 怎么 如何 吗 呢 吧 啊 又 再 才
    到 上 下 中 里 个 会 能 要 可 可以 可能 已经 正在 进行 表示 目前 其中 以来 之后 之前 同时 所以
    因此 不过 然而 还是 就是 不是 为了 作为 记者 本文 日电 近日 日前
    """.split()
)


def is_content(word: Word) -> bool:
    return word.tag != MARK and word.text not in STOPWORDS
