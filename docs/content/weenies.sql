DELETE FROM `weenie` WHERE `class_Id` BETWEEN 800001 AND 800007;

INSERT INTO `weenie` (`class_Id`, `class_Name`, `type`)
VALUES (800001, 'cryptentrance',   7)
     , (800002, 'cryptexit',       7)
     , (800003, 'cryptchapeldoor', 19)
     , (800004, 'cryptkey',        22)
     , (800005, 'crypttombgate',   19)
     , (800006, 'cryptlever',      26)
     , (800007, 'cryptsexton',     10);

INSERT INTO `weenie_properties_string` (`object_Id`, `type`, `value`)
VALUES (800001,  1, 'Crypt') /* Name */
     , (800002,  1, 'Surface')
     , (800003,  1, 'Chapel Door')
     , (800003, 12, 'chapel') /* LockCode */
     , (800004,  1, 'Sexton''s Key')
     , (800004, 13, 'chapel') /* KeyCode */
     , (800005,  1, 'Tomb Gate')
     , (800006,  1, 'Lever')
     , (800007,  1, 'Sexton');

INSERT INTO `weenie_properties_d_i_d` (`object_Id`, `type`, `value`)
VALUES (800001, 1, 0x020001B3) /* Setup */
     , (800002, 1, 0x020001B3)
     , (800003, 1, 0x0200024F)
     , (800004, 1, 0x02000160)
     , (800005, 1, 0x02000281)
     , (800006, 1, 0x02000261)
     , (800007, 1, 0x02000001);

INSERT INTO `weenie_properties_int` (`object_Id`, `type`, `value`)
VALUES (800001, 93, 3084) /* PhysicsState */
     , (800002, 93, 3084)
     , (800003, 93,   24)
     , (800004, 93, 1044)
     , (800005, 93,   24)
     , (800005, 16,    1) /* ItemUseable: not by hand */
     , (800006, 93,   20);

INSERT INTO `weenie_properties_bool` (`object_Id`, `type`, `value`)
VALUES (800003,  3, True ) /* Locked */
     , (800007, 19, False) /* Attackable */;

INSERT INTO `weenie_properties_position` (`object_Id`, `position_Type`, `obj_Cell_Id`, `origin_X`, `origin_Y`, `origin_Z`, `angles_W`, `angles_X`, `angles_Y`, `angles_Z`)
VALUES (800001, 2, 0x02000100, 2, 5, 0.005, 1, 0, 0, 0) /* into the hall */
     , (800002, 2, 0xA9B40019, 84, 7.1, 94.005, 1, 0, 0, 0) /* to Holtburg */;
