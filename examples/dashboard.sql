-- A log of queries on airports.csv: maps, lists for a state, and a search by code.
SELECT name FROM airports WHERE longitude BETWEEN -123 AND -121 AND latitude BETWEEN 37 AND 39;
SELECT name FROM airports WHERE longitude BETWEEN -75 AND -73 AND latitude BETWEEN 40 AND 42;
SELECT name FROM airports WHERE longitude BETWEEN -89 AND -87 AND latitude BETWEEN 41 AND 43;
SELECT name FROM airports WHERE longitude BETWEEN -98 AND -96 AND latitude BETWEEN 32 AND 34;
SELECT name FROM airports WHERE longitude BETWEEN -82 AND -80 AND latitude BETWEEN 25 AND 27;
SELECT city, count(*) FROM airports WHERE state = 'TX' GROUP BY city;
SELECT city, count(*) FROM airports WHERE state = 'OH' GROUP BY city;
SELECT city, count(*) FROM airports WHERE state = 'WA' GROUP BY city;
SELECT a.name, f.departure FROM flights f JOIN airports a ON a.iata = f.origin WHERE a.iata LIKE 'S%';
SELECT * FROM flights WHERE departure > now() - INTERVAL 1 DAY;
