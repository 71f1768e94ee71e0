UPDATE users SET display_name = name WHERE name IS NOT NULL;
