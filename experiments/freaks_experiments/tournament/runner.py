"""Plays a tournament's blocks, here or on Ray. A block's games depend on the plan alone, never on who plays it."""

import zlib
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np

import freaks_agents
from freaks_env import load_game
from freaks_env.core import Longs
from freaks_experiments.evaluation.matches import Played, Player, Progress, agent_seed, game_seeds, play, seeded_globals
from freaks_experiments.tournament.config import TournamentConfig
from freaks_experiments.tournament.plan import Block, Plan, make_plan
from freaks_experiments.tournament.report import curves_of, write_reports
from freaks_experiments.tournament.results import Results, summarise
from freaks_experiments.tournament.store import FOLDER, Store, open_store
from freaks_experiments.workers.bundles import Parcel, pack
from freaks_experiments.workers.ray_cluster import joined, run_on_ray


class Kit(NamedTuple):
    """All that is needed to play any block."""

    plan: Plan
    parcels: Mapping[str, Parcel]


def run_tournament(
    config: TournamentConfig,
    out: str | Path,
    *,
    ray: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Results:
    """Plays every game that `out` does not hold yet, and writes the reports there. `ray` is a cluster's address."""
    folder, plan = Path(out), make_plan(config)
    curves = curves_of(plan)
    with joined(ray):
        specs = {entrant.agent for contest in plan.contests for entrant in contest.entrants}
        kit = Kit(plan, {spec: pack(spec, remote=ray is not None) for spec in specs})
        with FOLDER.claim(folder, plan.model_dump(mode="json"), overwrite), open_store(folder, create=True) as store:
            _play_missing(kit, store, ray is not None, progress)
            results = summarise(plan, store, curves)
            write_reports(folder, plan, store, results)
    return results


def _play_missing(kit: Kit, store: Store, on_ray: bool, progress: Progress | None) -> None:
    done, total = store.count(), kit.plan.games

    def show(finished: int = 0) -> None:
        if progress:
            progress(done + finished, total)

    show()
    missing = (block for block in kit.plan.blocks() if not store.holds(block))
    here = ((block, play_block(kit, block, show)) for block in missing)
    for block, played in run_on_ray(play_block, kit, missing) if on_ray else here:
        store.add(block, game_seeds(kit.plan.seed, block.first_seed, block.seeds), played)
        done += block.games
        show()


def play_block(kit: Kit, block: Block, on_finished: Callable[[int], object] | None = None) -> Played:
    contest = kit.plan.contests[block.contest]
    game = load_game(**contest.spec)
    # Seeded by names, so that a line-up's games stay the same when other agents join the tournament.
    names = "\n".join(contest.names[member] for member in block.members)
    seed = agent_seed(kit.plan.seed, zlib.crc32(names.encode()), block.first_seed)
    present = list(dict.fromkeys(block.members))
    seatings = _seatings([present.index(member) for member in block.members], block.seeds, seed)
    with ExitStack() as stack:
        players = []
        for index, entrant in enumerate(contest.entrants[member] for member in present):
            spec = stack.enter_context(kit.parcels[entrant.agent].unpacked())
            players.append(Player(entrant.name, freaks_agents.make(spec, game, agent_seed(seed, index))))
        seeds = game_seeds(kit.plan.seed, block.first_seed, block.seeds)
        with seeded_globals(seed):
            played = play(game, players, seatings, seeds, forfeits=True, record=True, on_finished=on_finished)
    return played._replace(seated=np.array(present)[played.seated])


def _seatings(members: list[int], seeds: int, seed: int) -> Longs:
    """For each seed, an order round the table turned through every seat. It is drawn, so that no agent is always
    next to the same other."""
    orders = np.random.default_rng(seed).permuted(np.tile(members, (seeds, 1)), axis=1)
    return np.stack([np.roll(orders, turn, axis=1) for turn in range(len(members))], axis=1)
