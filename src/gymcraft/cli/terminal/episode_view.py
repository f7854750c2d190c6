"""An episode as people read it: what the agent does and why, each milestone, and the result."""

from gymcraft.cli.terminal.screen import Screen, StyledText
from gymcraft.runs import descriptions
from gymcraft.runs.records import Result, Setup, Step, TraceRecord

_MAX_THOUGHT = 600  # characters; the trace has all of it


class EpisodeView:
    """A watcher for `play`."""

    def __init__(self, screen: Screen, summary: str) -> None:
        self._screen, self._summary = screen, summary
        self._marks = screen.marks
        self._command_width = 24 if screen.width >= 80 else 1
        self._heading = "", ""
        self._agent = ""  # of the last step

    def __call__(self, record: TraceRecord) -> None:
        match record:
            case Setup():
                self._begin(record)
            case Step():
                if record.agent != self._agent:
                    self._agent, self._heading = record.agent, ("", "")
                    self._screen.line((record.agent, "bold magenta"))
                self._explain(record)
                self._step(record)
            case Result() if record.reason not in ("error", "provider_error"):  # an error gets its own line
                self._screen.line()
                for line in descriptions.agent_texts(record):
                    self._screen.line(line)
                self._screen.line(
                    (descriptions.outcome_text(record), "bold green" if record.success else "bold red")
                )
                self._screen.line(f" {self._marks['dot']} ".join(descriptions.total_texts(record)))

    def _begin(self, setup: Setup) -> None:
        agent = setup.agent
        player = " ".join(str(agent[key]) for key in ("name", "model") if key in agent)
        facts = [descriptions.players_text(setup) or player, f"seed {setup.seed}"]
        facts += [f"after step {setup.fork.get('step')}"] if setup.fork else []
        if "trial" in agent:
            facts.append(f"trial {agent['trial']}")
            self._screen.line()
        self._screen.line((setup.task, "bold"), *((f" {self._marks['dot']} {fact}", "dim") for fact in facts))
        self._screen.line(
            f"Get {descriptions.strip_namespaces(setup.goal)}." if setup.goal else self._summary
        )
        for lesson in agent.get("lessons", ())[-1:]:
            self._print_thought(f"Its note: {lesson}", "cyan")
        self._screen.line()

    def _explain(self, step: Step) -> None:
        self._print_thought(step.reasoning, "dim")
        self._print_thought(
            step.text if step.error else "" if step.doing and not step.text else step.why, "cyan"
        )
        heading = step.doing, "" if step.text else step.why
        if step.doing and (step.text or heading != self._heading):
            links = heading[1].split(" > ")
            links[1:-1] = ["..."] if len(links) > 3 else links[1:-1]
            why = f" {self._marks['arrow']} ".join(links)
            self._screen.line((step.doing, "bold cyan"), (f"  {why}", "dim"))
        self._heading = heading

    def _print_thought(self, text: str, style: str) -> None:
        if thought := " ".join(text.split()):
            shown = thought[:_MAX_THOUGHT] + "..." if len(thought) > _MAX_THOUGHT else thought
            self._screen.line((shown, style))

    def _step(self, step: Step) -> None:
        if step.error:
            self._screen.line(("invalid reply: ", "red"), step.error, lead=self._lead("", "failed", "red"))
        for at, (command, outcome, is_done) in enumerate(descriptions.action_lines(step)):
            lead = self._lead(
                "" if at else str(step.step), *(("done", "green") if is_done else ("failed", "red"))
            )
            self._screen.line(
                f"{command:{self._command_width}}  ", (outcome, "dim" if is_done else "red"), lead=lead
            )
        self.print_reward(step)

    def print_reward(self, step: Step) -> None:
        if earned := descriptions.reward_text(step):
            lead = self._lead("", "star" if step.milestones else "dot", "yellow")
            self._screen.line((earned, "bold yellow" if step.milestones else "yellow"), lead=lead)

    def _lead(self, number: str, mark: str, style: str) -> tuple[StyledText, ...]:
        return (f"{number:>4} ", "dim"), (self._marks[mark].rjust(len(self._marks["done"])), style), " "
