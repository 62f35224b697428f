-- The forms of SQL that drafts and dumps have. It goes on top of the crypt of the guide to server content.
/*!40101 SET NAMES utf8mb4 */;
USE `ace_world`;;
# A chest that holds a key, and a generator of rats.
delete from weenie where (class_id >= 800010 and class_id <= 800012);
insert into ace_world.weenie values (800010, "chest", 20, NOW()), (800011, 'generator', 1, DEFAULT), (800012, 'rat', 10, '2026-01-01');
INSERT INTO weenie_properties_string (value, type, object_Id) VALUES ('It''s; -- a /* chest */ \"#1\"', 1, 800010), ("Rat", 1, 800012);
INSERT INTO weenie_properties_d_i_d (object_Id, type, value) VALUES (800010, 1, 33554556), (800011, 1, 0x0200026B), (800012, 1, 0x02000001);
INSERT INTO weenie_properties_float (object_Id, type, value) VALUES (800012, 39, .5) /* it's small */, (800010, 54, 1E0);
INSERT INTO weenie_properties_skill (object_Id, type, s_a_c) VALUES (800012, 6, 3), (800012, 7, 3);
INSERT INTO weenie_properties_create_list VALUES (NULL, 800010, 1, 800004, 1, 0, 0, _binary '\0');
INSERT INTO weenie_properties_generator (object_Id, probability, weenie_Class_Id) VALUES (800011, -1, 3666);
CREATE TABLE `weenie_properties_bool` (
  `value` bit(1) NOT NULL COMMENT 'first, here (really)',
  `id` int unsigned NOT NULL AUTO_INCREMENT,
  `object_Id` int unsigned NOT NULL,
  `type` smallint unsigned NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `wcid_bool_type_uidx` (`object_Id`,`type`)
) ENGINE=InnoDB;
LOCK TABLES `weenie_properties_bool` WRITE;
INSERT INTO `weenie_properties_bool` VALUES (b'1',1,800011,18),(b'1',2,800011,13),(_binary '\0',3,800010,3);
UNLOCK TABLES;
INSERT INTO weenie_properties_emote (object_Id, category) VALUES (800012, 3), (800012, 7);
SET @parent_id = LAST_INSERT_ID();
INSERT INTO weenie_properties_emote_action (emote_Id, `order`, type, message, weenie_Class_Id)
VALUES (@parent_id, 0, 10, 'Two
lines', NULL), (@PARENT_ID + 1, 0, 3, null, 800004);
INSERT INTO quest (name, min_Delta) VALUES ('any', 1);
INSERT INTO landblock_instance (guid, weenie_Class_Id, obj_Cell_Id, origin_X, origin_Y, origin_Z, angles_W, angles_X, angles_Y, angles_Z, is_Link_Child)
VALUES (1881145360, 800010, 33554688, 2, 2, 0, 1, 0, 0, -4.37114E-08, false)
     , (0x70200011, 800011, 0x02000100, 3, 8, 0, 1, 0, 0, 0, 0)
     , (0x70200012, 800012, 0x02000100, 7, 2, 0.005, 1, 0, 0, 0, TRUE);
INSERT INTO landblock_instance_link (parent_GUID, child_GUID) VALUES (0x70200011, 0x70200012), (0x70200003, 0x70200004)
