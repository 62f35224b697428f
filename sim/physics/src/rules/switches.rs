//! The ways in which versions of the rules differ.
//!
//! To add a switch, list it under its kind with the first version that has it, and test it at one place.

/// What a [`Switch`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SwitchKind {
    /// The switch cures a fault of the game, so the `original` rules never have it.
    Cure,
    /// The switch is a rule of the game that earlier versions lacked or had wrong.
    Game,
    /// The switch mends how Doorstep loads a world or checks what it loaded.
    Loader,
}

macro_rules! switches {
    ($($kind:ident { $($(#[$doc:meta])* $name:ident since $version:literal,)* })*) => {
        /// One way in which versions of the rules differ.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Switch {
            $($($(#[$doc])* $name,)*)*
        }

        impl Switch {
            /// Every switch.
            pub const ALL: &[Self] = &[$($(Self::$name,)*)*];

            /// What the switch is for.
            pub const fn kind(self) -> SwitchKind {
                match self {
                    $($(Self::$name)|* => SwitchKind::$kind,)*
                }
            }

            /// The first version of the rules that has the switch.
            pub const fn since(self) -> u32 {
                match self {
                    $($(Self::$name => $version,)*)*
                }
            }
        }
    };
}

switches! {
    Cure {
        /// After a move, a body drops whatever would strand it: a velocity or a jump that can never be carried out,
        /// ground that it is not on, or an obstacle that can go away.
        MendAfterMove since 1,
        /// A move that is refused on steep ground drops the sliding normal. In the game it stays, and steers every
        /// later move of a body that jumped squarely at a steep slope to nothing.
        ForgetObstacleOnSteepGround since 1,
        /// After a step up that another cell set off, the body goes to the cell that now holds it. In the game it goes
        /// to the one found before the step, which it may have left.
        RecheckCellAfterStepUp since 1,
        /// The check for ground under the foot's middle changes no contact. In the game it adopts terrain that it just
        /// reaches, so a body on a ledge gets the plane of the ground below.
        SupportCheckAdoptsNothing since 1,
        /// The contact plane on a scaled object lies on the object. The game scales the object's position too.
        ScaledPlaneStaysPut since 1,
        /// Scenery is an obstacle in every land cell that it reaches. The game finds its cells before it enlarges it,
        /// so a body can walk into the edge of a large rock.
        ScenerySolidThroughout since 2,
        /// When an animated body that is both sidestepping and turning changes its pace or lands, it goes on doing
        /// each. The game does one of them twice and the other not at all.
        RestartEachModifier since 2,
        /// A body that is put in a room with the id of another cell gets the room's.
        PlaceInHoldingRoom since 2,
        /// A fall that would never end is given a floor, and a body that no step or jump would take anywhere scrambles.
        /// In the game both stay where they are for good.
        EscapeTraps since 2,
        /// The search for ground never lowers the foot by its whole diameter at once. In the game a slim body, or one
        /// with a deep step down, misses the floor that it stands on, and cannot walk indoors.
        LowerInStages since 2,
        /// A body with one sphere heeds the polygons that it grazes, as one with two does. In the game it sinks into
        /// them.
        LoneSphereGrazes since 2,
        /// A foot does not step up onto a polygon from under it. In the game only a head prevents that.
        StepUpFromAbove since 2,
        /// A body that is raised by a sphere's width in one sub-step needs room on the way. So does one that a steep
        /// slope leads down as far, or that is lowered with a gap between its spheres. In the game each can pass a
        /// whole surface.
        LongStepNeedsRoom since 2,
        /// The cells between a foot and a head that do not touch are searched too, and the head stays in a cell that is
        /// found. In the game a floor can come between the two, and the head then meets nothing.
        HeadStaysInCells since 2,
        /// A foot that one floor has pushed into another does not come to rest in the air above it, as it can in the
        /// game.
        RestTouchesGround since 2,
        /// A landing takes a body back by no more than its foot's diameter. In the game a glancing fall onto a stair
        /// can put it metres back along its path, on the plane of a tread that is not there.
        LandingStaysNear since 2,
        /// A body whose foot ends a move off its contact plane is in the air. In the game it stands on that plane.
        FootIsOnItsPlane since 2,
        /// A walker that steps a long way down forgets the obstacle that it met on the way, which may now be overhead.
        ForgetObstacleAfterDrop since 2,
        /// A walker on a slope is not lifted by more than half of what it steps down. In the game a body with one
        /// sphere, or a shallow step down, then finds no ground and cannot go on. Nor is an inelastic body, which in
        /// the game drops back to a steep slope again and again, and stops dead each time.
        LiftWithinStepDown since 2,
        /// A walker with no edge slide is carried by terrain that is too steep. In the game it ends the tick inside it.
        SteepTerrainCarries since 2,
        /// A move that an embedder asks for has the same cures as the move of a tick.
        CuresInEveryMove since 3,
        /// A walker does not remember a character as an obstacle, since any object can be taken away.
        ForgetObjects since 3,
        /// A player falls when the object that it stands on is moved, changed or removed. In the game it stands in the
        /// air until it next moves.
        FallWhenSupportGoes since 3,
        /// A walker that would stay on a corner for good goes round it, if its push leads that way. The game takes an
        /// edge to face as its polygons do, so a body that slides into a doorway can stop on the far jamb.
        SlideRoundCorners since 3,
        /// A walker that pushes squarely at an obstacle which it remembers goes on if its way is clear. In the game it
        /// stays, even if it only caught that obstacle's edge while going another way.
        WalkPastRememberedObstacle since 3,
        /// A body whose foot ends a move sunk in the steep plane that it slides on is in the air. In the game it keeps
        /// that plane, and is then lifted clear of it, by up to the foot's radius.
        LeaveSunkSlope since 3,
        /// A trapped body is let down until it touches something before it is given a floor. Before, that floor could
        /// hang some centimetres above everything.
        WedgedFloorTouches since 3,
        /// A body that slips onto terrain whose plane is just above its feet, as where the ground bends, rises onto that.
        SlipRisesWithTerrain since 3,
        /// A wader that is slid out of the cell whose bed it stood on is in the air, since the water may be deeper there.
        LeaveBedOfOtherCell since 3,
        /// A body does not scramble down through a gap that is too narrow for it halfway, since it could not get back.
        NoScrambleDownNarrows since 3,
        /// A body that cannot jump scrambles on the level if it cannot downward, as on a slope that ends with the world.
        BurdenedBodyClimbs since 3,
        /// A walker that a slide lifts off sloping terrain, until only the side of its foot touches that, is in the air.
        NoHoverOverTerrain since 3,
        /// No body is placed with a surface between its foot and its head. In the game a giant can be, under a roof.
        PlacedInOnePiece since 3,
        /// A way out of a trap is not sought in the first move that holds a walking or a falling body back, and for a
        /// walker then only in every third. Most bodies that are held back have just met a wall. Nor is one sought for
        /// a jump that has room behind it.
        SeekEscapeWhenHeldAgain since 3,
    }

    Game {
        /// Of the buildings that a DAT file lists in one land cell the first counts, not the last.
        FirstBuildingWins since 2,
        /// An object whose Setup names a part that does not exist is left out, and spoils nothing.
        UnbuildableSetups since 2,
        /// A mesh collides as its first detail level.
        DetailLevels since 2,
        /// Trees, rocks and plants are generated from the terrain.
        GeneratedScenery since 2,
        /// A body is placed on the terrain if its location names no height, as map coordinates do not.
        ResolveLocations since 2,
        /// Further uses of a door in the tick in which it moved change nothing.
        DoorMovesOnceATick since 2,
        /// A door can be closed on someone, and is passable until they are clear. Before, the use was refused.
        DoorClosesOnBodies since 2,
        /// A solid player meets the nearest others in cells that it can touch, and not the lowest-numbered around.
        NearestPlayers since 2,
        /// At a burden of 2 or more, a jump is refused.
        BurdenRefusesJump since 2,
        /// The built-in human starts and stops by frames that were measured from the game's client.
        MeasuredStartsAndStops since 3,
        /// Under the game's own rules, a script that names no gait gets the animated one.
        AnimatedGaitByDefault since 3,
        /// A stored frame whose quaternion is no rotation keeps its origin, is not turned, and spoils nothing.
        InvalidRotationIsNone since 3,
        /// A body remembers and reports what it touches, and a missile is spent by its first collision.
        ReportCollisions since 3,
    }

    Loader {
        /// The tag `BpIn`, and in a drawing tree any unknown tag, is a node with no children and not an error.
        ChildlessTags since 2,
        /// Cells that nothing in use leads to matter only to a body that is in one.
        LeftoverCells since 2,
        /// An object with a bad frame spoils the cell that it stands in, not all that its record describes.
        BadObjectSpoilsOwnCell since 2,
        /// A landblock's digest also covers the bounds of parts, its scenery and its leftover cells.
        WholeDigest since 2,
        /// The dumps of a building whose transforms are measured from another landblock are moved into their own.
        DumpsInOwnLandblock since 2,
        /// What a world file places is solid in every cell that it reaches, and not only in those that the game would
        /// find.
        PropsSolidThroughout since 2,
        /// Openings of a world file that touch side by side have no wall between them.
        TouchingOpeningsJoin since 2,
        /// No body is placed inside a world file's solids, which are hollow.
        NoRoomInHollows since 2,
        /// What a world file places by a pasted location goes in the room that holds it, whichever cell that names.
        PastedPlaceFindsRoom since 2,
        /// The height that may follow map coordinates in a world file is used.
        MapCoordinatesHaveHeight since 3,
        /// A LandBlockInfo counts its landblock's cells even if the LandBlock denies having one, as editors leave it.
        UnflaggedInfoCountsCells since 3,
        /// A Region from before July 2012, whose sky objects are shorter, is read.
        ShortSkyObjects since 3,
        /// A cylinder's negative radius or height counts as zero, and spoils nothing.
        NegativeCylinderSizes since 3,
        /// A tree's plane whose normal is far from unit length is scaled to that, and spoils nothing.
        ScaledTreePlanes since 3,
        /// A script's `travel` waits for solid players, goes round them, and makes way for them.
        TravelAmongOthers since 3,
        /// The search for a route does not try out walks over bare, gentle terrain.
        OpenGroundIsWalkable since 3,
    }
}
