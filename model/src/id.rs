//! Typed positions in lists, so that a place can never be mistaken for a transition.

/// Declares a `u32` position in one kind of list.
macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash,
            serde::Serialize, serde::Deserialize,
        )]
        #[serde(transparent)]
        pub struct $name(pub u32);

        impl $name {
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl From<usize> for $name {
            fn from(index: usize) -> Self {
                // The limits on files and nets keep every list far below 2^32 items.
                Self(index as u32)
            }
        }
    )*};
}
pub(crate) use ids;

ids! {
    /// A position in `Design::agents`.
    AgentId,
    /// A position in `Program::agents`: the instances of all agents, in order.
    InstanceId,
    /// A position in one agent's `machines`.
    MachineId,
    /// A position in one agent's `goals`.
    GoalId,
    /// A position in one agent's `plans`.
    PlanId,
    /// A position in one agent's `behaviours`.
    BehaviourId,
    /// A position in `Design::policies`.
    PolicyId,
    /// A position in `Design::constants`.
    ConstantId,
    /// A position in `Design::inputs`, and in `Program::inputs`.
    InputId,
    /// A position in `Design::schedules`, and in `Program::schedules`.
    ScheduleId,
    /// A position in `Design::people`.
    PersonId,
    /// A position in one agent's `states`.
    StateId,
    /// A position in one agent's `transitions`: a drawn arrow, not a transition of the net.
    ArrowId,
    /// A position in one agent's `beliefs`.
    BeliefId,
    /// A position in one agent's `devices`.
    DeviceId,
    /// A position in `Design::messages`.
    MessageId,
    /// A position in `Design::links`.
    LinkId,
    /// A position in `Design::resources`.
    ResourceId,
    /// A position in `Design::lists`, and in `Program::lists`.
    ListId,
    /// A position in `Design::tables`, and in `Program::tables`.
    TableId,
    /// A position in `Design::properties`.
    PropertyId,
    /// A position in `Program::roles`: the devices of all instances, in order.
    RoleId,
    /// A position in `Net::places`.
    PlaceId,
    /// A position in `Net::transitions`.
    TransitionId,
}

/// Pairs each item with its typed position.
pub fn with_ids<I: From<usize>, T>(items: &[T]) -> impl DoubleEndedIterator<Item = (I, &T)> {
    items.iter().enumerate().map(|(index, item)| (I::from(index), item))
}
