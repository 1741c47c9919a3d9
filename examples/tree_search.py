"""Monte Carlo tree search in many games at once, with `copy_games` as its forward model. Needs only NumPy.

Each simulation starts from a new determinization, so the search never learns a secret or a roll to come. A node is
therefore a sequence of actions, whatever the dice did (an open-loop tree), and its legal actions vary between visits.
"""

import argparse

import numpy as np

import freaks_env
from freaks_agents import Agent
from freaks_experiments.evaluation import evaluate

DEPTH = 8  # decisions in a simulation: down the tree, and then at random
EXPLORATION = 0.1
ROOT, OUTSIDE = 0, -1


class TreeSearch(Agent):
    """A position is worth the shaped rewards that led to it, so a simulation need not reach the end of the game."""

    observation_kind = "none"
    simulations = 64

    def choose(self, batch, rows):
        games, movers = np.arange(len(rows)), batch.latest.current_player[rows]
        scratch = freaks_env.make_batch(self.game, len(rows), auto_reset=False, reward_mode="shaped")
        edges = (len(rows), self.simulations + 1, self.game.num_actions)  # a tree for each game
        visits, totals = np.zeros(edges, np.float32), np.zeros(edges, np.float32)
        children = np.full((*edges, self.game.num_players), OUTSIDE, np.int16)  # by who decides next
        for new_node in range(1, self.simulations + 1):
            scratch.copy_games(batch, rows, games, seen_by=movers, seed=self.rng.integers(2**63))
            path, returns = self.simulate(scratch, visits, totals, children, new_node)
            for game, node, action, mover in path:
                visits[game, node, action] += 1
                totals[game, node, action] += returns[game, mover]
        tried = visits[:, ROOT] > 0
        return np.where(tried, totals[:, ROOT] / np.maximum(visits[:, ROOT], 1), -np.inf).argmax(axis=1)

    def simulate(self, scratch, visits, totals, children, new_node):
        """Plays every copy on, adding a node to each tree. Returns the edges taken, and each seat's rewards."""
        step, path, returns = scratch.latest, [], 0
        nodes = np.full(scratch.num_envs, ROOT)
        for _ in range(DEPTH):
            playing = step.action_mask.any(axis=1)
            game = np.flatnonzero(playing & (nodes != OUTSIDE))
            node, mover = nodes[game], step.current_player[game]
            preference = self.rng.random(step.action_mask.shape, np.float32) * 1e-3  # breaks ties, and plays outside
            preference[game] += upper_bounds(visits[game, node], totals[game, node])
            actions = np.where(step.action_mask, preference, -np.inf).argmax(axis=1)
            step = scratch.step(actions[playing], np.flatnonzero(playing))
            returns = returns + step.rewards
            path.append((game, node, actions[game], mover))
            edge = game, node, actions[game], step.current_player[game]
            nodes[game] = children[edge]
            children[edge] = np.where(nodes[game] == OUTSIDE, new_node, nodes[game])
        return path, returns


def upper_bounds(visits, totals):
    """UCT's bound on each action's value. An action that has not been tried comes first."""
    counts = np.maximum(visits, 1)
    bonus = EXPLORATION * np.sqrt(np.log(visits.sum(axis=1, keepdims=True) + 1) / counts)
    return np.where(visits > 0, totals / counts + bonus, 10)


def main(game: str, simulations: int, games: int) -> float:
    agent = TreeSearch(freaks_env.load_game(game))
    agent.simulations = simulations
    return evaluate(game, agent, "random", games=games).score


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="creepy_freaks")
    parser.add_argument("--simulations", type=int, default=TreeSearch.simulations, help="for each decision")
    parser.add_argument("--games", type=int, default=200)
    print(f"score against random: {main(**vars(parser.parse_args())):.3f}")
