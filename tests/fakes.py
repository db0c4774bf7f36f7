"""Stand-ins for tests that need no weights."""

from vqaudit.data.kinds import kind_of
from vqaudit.records import Item, Question, Reply


class EchoModel:
    """Replies with its revision and the prompt, and remembers what it was asked."""

    def __init__(self, revision="one", before_batch=lambda: None):
        self.identity = {"revision": revision}
        self.before_batch = before_batch
        self.asked = []
        self.started = False

    def render(self, request):
        return " ".join(f"{turn.text} {turn.instruction}" for turn in request.turns)

    def start(self):
        self.started = True
        return "echo"

    def reply(self, batch):
        self.before_batch()
        self.asked += [request.id for request in batch]
        return [
            Reply(
                text=f"{self.identity['revision']}\u2028肺 {self.render(request)}",
                stop="end",
                tokens=1,
                token_ids=(1,),
                confidence=-0.5,
                confidence_kind="mean_log_prob",
            )
            for request in batch
        ]


def item(question, *references, id="1", options=(), closed=False):
    kind = "choice" if options else kind_of(references, closed=closed)
    return Item(id, id, Question(question, options=options), references, kind)
