// The benchmark's workloads in XState. Prints messages or rounds for each CPU-second.
import { argv, cpuUsage } from "node:process";
import { assign, createActor, createMachine, enqueueActions } from "xstate";

/** @typedef {import("xstate").AnyActorRef} Actor */
/** @typedef {(round: number) => void} Round */

const WARM_UP_SECONDS = 1;

/** @returns {number} */
function cpuSeconds() {
  const { user, system } = cpuUsage();
  return (user + system) / 1e6;
}

/**
 * @param {boolean} holds
 * @returns {void}
 */
function check(holds) {
  if (!holds) throw new Error("the workload gave a wrong result");
}

/**
 * @param {number} size
 * @returns {Round}
 */
function ring(size) {
  /** @type {Actor[]} */
  const actors = [];
  const first = createMachine({
    context: { total: 0 },
    on: {
      lap: { actions: ({ context }) => actors[1].send({ type: "token", count: context.total + 1 }) },
      token: {
        guard: ({ context, event }) => event.count === context.total + size,
        actions: assign({ total: ({ event }) => event.count }),
      },
    },
  });
  actors.push(createActor(first).start());
  for (let index = 1; index < size; index += 1) {
    const next = (index + 1) % size;
    const relay = createMachine({
      on: { token: { actions: ({ event }) => actors[next].send({ type: "token", count: event.count + 1 }) } },
    });
    actors.push(createActor(relay).start());
  }
  return (round) => {
    actors[0].send({ type: "lap" });
    check(actors[0].getSnapshot().context.total === round * size);
  };
}

/**
 * @param {number} size
 * @returns {Round}
 */
function contractNet(size) {
  /** @type {Actor[]} */
  const bidders = [];
  /** @type {(index: number, round: number) => number} */
  const price = (index, round) => (31 * index + 17 * round) % 101;
  /** @type {Actor} */
  const manager = createActor(
    createMachine({
      context: { awaited: 0, winner: 0, lowest: 0, worker: 0 },
      initial: "ready",
      states: {
        ready: {
          on: {
            call: {
              target: "collecting",
              actions: [
                assign({ awaited: size, winner: 0 }),
                ({ event }) => bidders.forEach((bidder) => bidder.send({ type: "call", round: event.round })),
              ],
            },
          },
        },
        collecting: {
          on: {
            bid: {
              actions: enqueueActions(({ context, event, enqueue }) => {
                const isLowest = context.winner === 0 || event.price < context.lowest;
                const loser = isLowest ? context.winner : event.index;
                if (loser !== 0) enqueue(() => bidders[loser - 1].send({ type: "reject" }));
                enqueue.assign({ awaited: context.awaited - 1, ...(isLowest && { winner: event.index, lowest: event.price }) });
              }),
            },
          },
          always: {
            guard: ({ context }) => context.awaited === 0,
            target: "awarded",
            actions: ({ context }) => bidders[context.winner - 1].send({ type: "accept" }),
          },
        },
        awarded: { on: { done: { target: "ready", actions: assign({ worker: ({ event }) => event.index }) } } },
      },
    }),
  ).start();
  for (let index = 1; index <= size; index += 1) {
    const bidder = createMachine({
      initial: "free",
      states: {
        free: {
          on: {
            call: {
              target: "bidding",
              actions: ({ event }) => manager.send({ type: "bid", index, price: price(index, event.round) }),
            },
          },
        },
        bidding: {
          on: { accept: { target: "free", actions: () => manager.send({ type: "done", index }) }, reject: "free" },
        },
      },
    });
    bidders.push(createActor(bidder).start());
  }
  return (round) => {
    manager.send({ type: "call", round });
    const lowest = Math.min(...bidders.map((_, at) => price(at + 1, round)));
    check(price(manager.getSnapshot().context.worker, round) === lowest);
  };
}

const [name, size, seconds] = [argv[2], Number(argv[3]), Number(argv[4])];
const play = name === "ring" ? ring(size) : contractNet(size);
let rounds = 0;

/**
 * @param {number} duration
 * @returns {number} rounds for each CPU-second
 */
function rate(duration) {
  const [first, began] = [rounds, cpuSeconds()];
  while (cpuSeconds() - began < duration) {
    for (let left = size === 2 ? 1000 : 10; left > 0; left -= 1) play((rounds += 1));
  }
  return (rounds - first) / (cpuSeconds() - began);
}

rate(WARM_UP_SECONDS);
console.log(rate(seconds) * (name === "ring" ? size : 1));
