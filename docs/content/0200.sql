DELETE FROM `landblock_instance` WHERE `landblock` = 0x0200;

INSERT INTO `landblock_instance` (`guid`, `weenie_Class_Id`, `obj_Cell_Id`, `origin_X`, `origin_Y`, `origin_Z`, `angles_W`, `angles_X`, `angles_Y`, `angles_Z`, `is_Link_Child`)
VALUES (0x70200000, 800007, 0x02000100, 5, 8, -1.2, 1, 0, 0, 0, False) /* Sexton */
     , (0x70200001, 800003, 0x02000103, 10.15, 5, 0, 0.707107, 0, 0, 0.707107, False) /* Chapel Door, facing west */
     , (0x70200002, 800004, 0x02000101, 15, 2, 0.005, 1, 0, 0, 0, False) /* Sexton's Key */
     , (0x70200003, 800005, 0x02000104, 20.15, 5, 0, 0.707107, 0, 0, 0.707107, False) /* Tomb Gate */
     , (0x70200004, 800006, 0x02000101, 19, 8, 1, 1, 0, 0, 0, True) /* Lever */
     , (0x70200005, 800002, 0x02000102, 27, 5, 0.005, 1, 0, 0, 0, False) /* Surface */;
