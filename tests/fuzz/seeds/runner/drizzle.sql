CREATE TABLE `t` (`a` text);--> statement-breakpoint
SELECT ${other};
--> statement-breakpoint
DROP TABLE `u`;