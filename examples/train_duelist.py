"""Trains a linear policy for `duel` by REINFORCE against `random`, on one core.

python examples/train_duelist.py [EPISODES] [TRIAL_GAMES]
"""

import sys
import time

import numpy as np

import tiltyard_bots

BATCH = 10
LEARNING_RATE = 0.01


class Learner:
    """A softmax over the legal actions, and a linear guess at the reward that steadies its gradient."""

    def __init__(self, env):
        self.env = env
        self.weights = np.zeros((len(env.action_names), len(env.feature_names) + 1), np.float32)
        self.critic = np.zeros(self.weights.shape[1], np.float32)
        self.squares = np.zeros_like(self.weights)
        self.dice = np.random.default_rng(0)

    def play(self, seed):
        """Return the reward, and what was seen and done at each step that had a choice."""
        (observation, _), steps, is_over = self.env.reset(seed=seed), [], False
        while not is_over:
            legal = np.flatnonzero(observation["action_mask"])
            features = np.append(observation["observation"] / 10, np.float32(1))
            scores = self.weights[legal] @ features
            chances = np.exp(scores - scores.max())
            chances /= chances.sum()
            pick = self.dice.choice(len(legal), p=chances)
            if len(legal) > 1:
                steps.append((features, legal, chances, pick))
            observation, reward, terminated, truncated, _ = self.env.step(legal[pick])
            is_over = terminated or truncated
        return reward, steps

    def learn(self, episodes):
        gradient = np.zeros_like(self.weights)
        for reward, steps in episodes:
            surprises = [reward - self.critic @ features for features, *_ in steps]
            for surprise, (features, legal, chances, pick) in zip(surprises, steps, strict=True):
                gradient[legal] += surprise * np.outer((np.arange(len(legal)) == pick) - chances, features)
                self.critic += surprise * features / (features @ features) * 0.05 / len(steps)
        self.squares = 0.9 * self.squares + 0.1 * gradient**2
        self.weights += LEARNING_RATE * gradient / (np.sqrt(self.squares) + 1e-3)

    def win_rate(self, games):
        """On seeds that training never sees."""
        return np.mean([self.play(10**9 + game)[0] > 0 for game in range(games)])


def main(episodes=1000, trial_games=400):
    learner = Learner(tiltyard_bots.gym_env("duel", opponent="random"))
    print(f"before: wins {learner.win_rate(trial_games):.1%} of {trial_games} games")
    began = time.process_time()
    for first in range(0, episodes, BATCH):
        learner.learn([learner.play(seed) for seed in range(first, first + BATCH)])
    print(f"trained on {episodes} games in {time.process_time() - began:.0f} s of CPU")
    print(f"after: wins {learner.win_rate(trial_games):.1%} of {trial_games} games")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
