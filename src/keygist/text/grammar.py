"""Folded words that a sentence's structure and meaning turn on."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CLAUSE_ENDS = frozenset([*",;:!?。.—–| ", "--", "——", "...", "…", "……"])
NEGATIONS = _words(
    """
    not no never neither nor none nobody nothing without cannot can't won't don't doesn't didn't
    isn't aren't wasn't weren't hasn't haven't hadn't wouldn't couldn't shouldn't
    """
)
# The rest of a sentence holds only with one of these, or is withdrawn by it.
CONDITIONS = _words(
    """
    if unless except only whether false falsely untrue rumor rumors rumour rumours
    如果 若 假如 一旦 只要 只有 除非 即使 即便 网传 谣言 传言 误区 辟谣 否认 不实
    """
)
# What follows one of these did not happen, or need not have.
_DENIALS = (NEGATIONS | CONDITIONS) - {"only"} | _words(
    """
    deny denies denied denying fail fails failed failing refuse refuses refused refusing decline
    declines declined reject rejects rejected unable unlikely wrongly fake dismissed claims
    拒绝 禁止 严禁 停止 取消 暂停 避免 防止 是否 能否 难以 假冒 冒充
    """
)
_NEGATING = frozenset("不没未无非勿")
_NOT_NEGATIONS = _words(
    "不断 不少 不过 不仅 不但 不久 不同 不错 未来 非常 非洲 南非 非遗 无锡 无人机 无线 无论 无疑"
)
HEDGES = _words(
    """
    may might could would should possibly possible likely allegedly alleged suspected accused
    nearly almost former expected plans considering seeking
    可能 或 或将 拟 预计 计划 有望 疑似 疑 涉嫌 将 即将 应 应该 建议 呼吁 希望 原 前 约 近
    """
)
# A sentence about "the brother of X" is not about X.
RELATIONS = _words(
    """
    brother sister son daughter father mother parents wife husband widow child children cousin uncle
    aunt nephew niece grandson granddaughter grandfather grandmother family relative friend partner
    girlfriend boyfriend ex-wife ex-husband lawyer attorney aide adviser advisor assistant driver
    bodyguard spokesman spokeswoman spokesperson agent employee ally supporter supporters critic
    rival fan fans killer murderer neighbour neighbor owner founder subsidiary supplier
    brother-in-law sister-in-law son-in-law daughter-in-law father-in-law mother-in-law
    哥哥 弟弟 姐姐 妹妹 兄弟 胞弟 胞兄 儿子 女儿 之子 之女 之父 之母 之妻 之弟 父亲 母亲 父母
    妻子 丈夫 前妻 前夫 侄子 侄女 孙子 孙女 女婿 家人 家属 亲属 朋友 好友 男友 女友 律师 助理
    秘书 司机 保镖 经纪人 粉丝 员工 子公司 供应商
    """
)
REPORTING = _words(
    """
    said says say told tells tweeted wrote stated added announced reported revealed claimed
    说 称 表示 认为 指出 强调 介绍 宣布 透露 报道 消息 获悉 了解 显示 发现 通报 提出 提醒 回应
    """
)

# English words have no tags, so its verbs and clauses are found by these lists.
AUXILIARIES = _words("is are was were has have had will would can could may might must")
IRREGULAR_VERBS = _words(
    """
    said says told took made went came found left won lost met became began gave got ran saw spent
    sold paid does did holds lives works
    """
)
_MORE_VERBS = _words(
    """
    brought bought broke built caught chose drew drove fell felt fled flew grew held kept knew led
    rose sent shot sought spoke stole stood struck thought threw withdrew wrote tells shows comes
    takes makes gives gets becomes remains wants seems appears continues suggests finds goes
    """
)
CLAUSE_OPENERS = _words("if unless whether when because although though while that")
SUBORDINATORS = _words(
    """
    that which who whose when where while after before because since as but although though until
    amid despite following
    """
)
WEEKDAYS = _words("monday tuesday wednesday thursday friday saturday sunday")
# A phrase that opens with one of these can be left off the end.
ADJUNCTS = (SUBORDINATORS | WEEKDAYS) | _words(
    """
    in on at for with from by during over under across against among including without and
    according due last this next earlier later today yesterday
    """
)
_LEADING = ADJUNCTS - {"this", "that", "and", "but"} | _words("if unless to like given ahead once")
_WAITING = re.compile(
    r"^(?:if|when|while|although|though|because|unless|despite)\b"
    "|^(?:在|据|对|根据|按照|通过|经过|随着|为|针对|作为|关于|自|从|截至|除|基于|采用|利用|以|当)"
    "|虽然|尽管|如果|如有|由于|(?<![原基起病成死])因(?![此素])|不仅|不但|只要|只有|无论|即使|一方面|若|既"
    "|(?:[说称后时中下来前里上间是日年]|表示|显示|认为|指出|强调|介绍|宣布|发现|表明|透露|报道|消息|方面|了解到|获悉|提出|要求)$"
)


def is_english_verb(word: str) -> bool:
    return word in IRREGULAR_VERBS or word in _MORE_VERBS or (len(word) > 3 and word[-2:] == "ed")


def denies(word: str) -> bool:
    """Chinese builds its negations into words: 不会, 尚未, 并非."""
    if word in _DENIALS:
        return True
    return len(word) < 4 and word not in _NOT_NEGATIONS and not _NEGATING.isdisjoint(word[:2])


def leads_in(word: str) -> bool:
    """Whether an English sentence that opens with this word has its subject after a comma."""
    return word in _LEADING or (len(word) > 5 and word.endswith(("ing", "ed")))


def waits(clause: str) -> bool:
    """Whether a clause needs the one after it."""
    return bool(_WAITING.search(clause))
